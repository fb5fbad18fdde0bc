from talkover.cli import app

app(prog_name="talkover")
