"""A `python` that has imported the heavy libraries already, which takes ten seconds in each new process.

`warm.py serve SOCKET` imports them, and forks for each caller. `warm.py run SOCKET ARGUMENT...` has such a fork run a
script or `-m MODULE`, with the caller's folder, environment and standard streams, and exits with its status.
"""

import marshal
import os
import socket
import sys

# Talkover's other modules are left out, since some read the environment when they are imported.
LIBRARIES = """talklab.runtime av huggingface_hub hydra jinja2 matplotlib.pyplot meeteval pydantic pyroomacoustics
pytorch_lightning scipy.signal sklearn.linear_model soundfile torch.utils.tensorboard typer
transformers.models.wav2vec2.modeling_wav2vec2 transformers.models.whisper.modeling_whisper"""


def run(address, *arguments):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(address)
        socket.send_fds(server, [b"."], [0, 1, 2])
        server.sendall(marshal.dumps((os.getcwd(), dict(os.environ), arguments)))  # noqa: PTH109
        sys.exit((server.recv(1) or b"\xff")[0])


def serve(address):
    import gc
    import importlib
    import select
    import signal

    listener = socket.create_server(address, family=socket.AF_UNIX)
    for library in LIBRARIES.split():
        importlib.import_module(library)
    gc.freeze()
    while select.select([listener, sys.stdin], [], [])[0] == [listener]:  # until our input is closed
        with listener.accept()[0] as caller:
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                listener.close()
                caller.send(bytes([answer(caller)]))
                os._exit(0)


def answer(caller):
    import runpy
    import signal
    import threading
    import traceback

    for number, stream in enumerate(socket.recv_fds(caller, 1, 3)[1]):
        os.dup2(stream, number)
        os.close(stream)
    folder, environment, arguments = marshal.load(caller.makefile("rb"))
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    os.setpgid(0, 0)  # it dies with its caller, and so do its children
    threading.Thread(target=lambda: caller.recv(1) or os.killpg(0, signal.SIGKILL), daemon=True).start()
    module = arguments[0] == "-m"
    sys.argv = list(arguments[module:])
    first = folder if module else os.path.dirname(sys.argv[0])  # noqa: PTH120
    sys.path[:1] = [first, *filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))]
    try:
        if module:
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(sys.argv[0], run_name="__main__")
        return 0
    except SystemExit as stop:
        if isinstance(stop.code, str):
            print(stop.code, file=sys.stderr)
        return 1 if isinstance(stop.code, str) else stop.code or 0
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()


if __name__ == "__main__":
    {"run": run, "serve": serve}[sys.argv[1]](*sys.argv[2:])
