import sys

from talklab.compute import sharing_cores


def test_the_process_is_as_before_once_the_last_sharer_is_done_in_any_order():
    before, first, second = sys.getswitchinterval(), sharing_cores(), sharing_cores()
    first.__enter__(), second.__enter__()
    first.__exit__(None, None, None)
    assert sys.getswitchinterval() < before
    second.__exit__(None, None, None)
    assert sys.getswitchinterval() == before
