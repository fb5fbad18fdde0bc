# People who take turns, over noise. These are the defaults of talklab/simulation/settings.py.
turns:
  kind: conversation
