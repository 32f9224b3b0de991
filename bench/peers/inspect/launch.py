# Inspect's own command, kept on loopback and with its peak memory noted, as support/probe.ts does for Node.
import atexit
import os
import re
import resource
import socket
import sys

LOOPBACK = {"localhost", "127.0.0.1", "::1"}


def stay_on_loopback(event, args):
    if event == "socket.getaddrinfo":
        host = args[0].decode() if isinstance(args[0], bytes) else args[0]
    elif event == "socket.connect" and args[0].family != socket.AF_UNIX:
        host = args[1][0]
    else:
        return
    if host not in LOOPBACK:
        raise OSError(f"The benchmark stays on loopback, so {host} was not contacted.")


def note_peak():
    if sys.platform == "linux":
        with open("/proc/self/status") as status:
            kilobytes = re.search(r"VmHWM:\s*(\d+)", status.read())[1]
    else:
        kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    with open(os.environ["BENCH_PEAKS"], "a") as peaks:
        print(kilobytes, file=peaks)


sys.addaudithook(stay_on_loopback)
atexit.register(note_peak)

from inspect_ai._cli.main import main

main()
