"""Asks Assent whether a command may run, then which search results may be shown.

Usage: agent.py COMMAND [PATH...]
"""

import os
import sys
from pathlib import Path

import grpc

from assent.v1.policy_pb2 import DECISION_ALLOW, DECISION_ASK, Call, FilterRequest
from assent.v1.policy_pb2_grpc import PolicyServiceStub


def runtime_directory() -> Path:
    if own := os.environ.get("ASSENT_RUNTIME_DIR"):
        return Path(own)
    shared = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("XDG_STATE_HOME")
    return Path(shared or Path.home() / ".local/state") / "assent"


def may_run(assent: PolicyServiceStub, command: str) -> bool:
    call = Call(tool="shell.run", command=command, cwd=os.getcwd(), agent_pid=os.getpid())
    verdict = assent.Evaluate(call)
    if verdict.decision == DECISION_ASK:
        print(f"waiting: {verdict.reason}", flush=True)
        call.wait = True
        verdict = assent.Evaluate(call)
    allowed = verdict.decision == DECISION_ALLOW
    print(f"{'allowed' if allowed else 'denied'}: {verdict.reason}")
    return allowed


def show_results(assent: PolicyServiceStub, paths: list[str]) -> None:
    reply = assent.FilterResults(FilterRequest(paths=paths, cwd=os.getcwd()))
    withheld = set(reply.withheld)
    for index, path in enumerate(paths):
        if index not in withheld:
            print(path)
    if reply.count_line:
        print(reply.count_line)


def main(command: str, paths: list[str]) -> int:
    address = f"unix:{runtime_directory() / 'agent/assent.sock'}"
    # By default grpcio sends the socket's path as the authority, which HTTP/2 does not allow.
    with grpc.insecure_channel(address, options=[("grpc.default_authority", "localhost")]) as channel:
        assent = PolicyServiceStub(channel)
        try:
            if not may_run(assent, command):
                return 1
            show_results(assent, paths)
        except grpc.RpcError as error:
            # No verdict is a deny.
            print(f"error: {error.details()}", file=sys.stderr)
            return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]) if len(sys.argv) > 1 else __doc__)
