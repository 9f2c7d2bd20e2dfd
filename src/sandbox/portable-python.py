# Gives the portable sandbox's Python the command line and the imports of a real one.
import errno, os, runpy, sys

MAX_FILE_BYTES = 8 * 2**20

def explain_limits(event, args):
    # A larger file would seem absent, and appending to it would replace it.
    if event == "open" and not isinstance(args[0], int) and not args[2] & os.O_TRUNC:
        if os.access(args[0], os.F_OK) and os.stat(args[0]).st_size > MAX_FILE_BYTES:
            raise OSError(errno.EFBIG, "This sandbox's Python opens files of up to 8 MB; use split, grep or awk", args[0])
    # There is none in any case, but the error that comes by itself doesn't say so.
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise OSError("The sandbox has no network.")

def launch(args):
    # The sandbox's files are under /host, which imports and low-level calls don't know.
    for folder in ("/workspace", "/mnt", "/scratch"):
        os.symlink("/host" + folder, folder)
    sys.addaudithook(explain_limits)
    sys.dont_write_bytecode = True
    while args and args[0] in ("-u", "-B", "-I", "-E", "-s"):
        args.pop(0)
    first = args[0] if args else "-"
    folder = os.getcwd() if first.startswith("-") else os.path.dirname(os.path.abspath(first))
    extra = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(":") if path]
    sys.path[:0] = [folder, *extra]

    if first in ("-V", "--version"):
        print("Python", sys.version.split()[0])
    elif first == "-m":
        sys.argv = args[1:]
        runpy.run_module(args[1], run_name="__main__", alter_sys=True)
    elif first in ("-c", "-"):
        sys.argv = [first, *args[2 if first == "-c" else 1:]]
        exec(compile(args[1] if first == "-c" else sys.stdin.read(), "<string>", "exec"), {"__name__": "__main__"})
    else:
        sys.argv = args
        runpy.run_path(os.path.abspath(first), run_name="__main__")

try:
    launch(sys.argv[1:])
except SystemExit as ending:
    if not isinstance(ending.code, (int, type(None))):
        print(ending.code, file=sys.stderr)
        sys.exit(1)
    raise
except BaseException as error:
    import traceback
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename in ("/tmp/_jb_script.py", "<frozen runpy>"):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
    sys.exit(1)
