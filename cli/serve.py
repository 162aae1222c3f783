"""The `serve` and `workbench` commands."""

from typing import Annotated

from typer import Argument, Option

from srldb.server.limits import Limits

from .common import REFERENCE_HELP, Db, open_store
from .parse import Spacy

Host = Annotated[str, Option(help="The address to listen on. Use 0.0.0.0 to let other machines connect.")]
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on, or 0 for any free port.")]
AllowHost = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="Accept this name in the Host header besides localhost, such as that of a proxy. Can be repeated.",
    ),
]


def serve(
    model: Annotated[list[str], Option(help=f"{REFERENCE_HELP} Can be repeated, and the first is the default.")],
    more: Annotated[list[str] | None, Argument(help="More models, as in --model en de.", show_default=False)] = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    allow_host: AllowHost = None,
    spacy: Spacy = None,
    max_body: Annotated[int, Option(min=1, help="Maximum size of a request's body, in bytes.")] = Limits.max_body,
    max_inputs: Annotated[int, Option(min=1, help="Maximum number of inputs in a request.")] = Limits.max_inputs,
    max_characters: Annotated[
        int, Option(min=1, help="Maximum number of characters in one input.")
    ] = Limits.max_characters,
    max_queue: Annotated[
        int, Option(min=1, help="Maximum number of requests that are waiting or being labelled.")
    ] = Limits.max_queue,
    db: Db = None,
) -> None:
    """Label text over HTTP, with a page to try a sentence on.

    If SRLDB_TOKEN is set, clients must send it as a bearer token.
    """
    open_store(db).serve(
        [*model, *(more or [])],
        host=host,
        port=port,
        allowed_hosts=allow_host or (),
        spacy=spacy,
        max_body=max_body,
        max_inputs=max_inputs,
        max_characters=max_characters,
        max_queue=max_queue,
    )


def workbench(
    host: Host = "127.0.0.1",
    port: Port = 8001,
    allow_host: AllowHost = None,
    read_only: Annotated[bool, Option("--read-only", help="Allow browsing and queries, but no changes.")] = False,
    db: Db = None,
) -> None:
    """Browse, search and correct the store in a web browser.

    An address that other machines can reach needs a token in SRLDB_TOKEN, which the browser then asks for.
    """
    open_store(db).workbench(host=host, port=port, read_only=read_only, allowed_hosts=allow_host or ())
