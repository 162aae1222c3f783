"""Putting the service together: its socket, its models, its routes and who may use them."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from .._util.files import PathLike
from ..models.model import Model
from .access import Access, chosen_token
from .catalogue import Catalogue
from .limits import Limits
from .listening import is_local, listening, url_of
from .routes import OPEN_PATHS, application
from .running import Server

log = logging.getLogger(__name__)


@contextmanager
def service(
    models: Mapping[str, Model],
    *,
    host: str,
    port: int,
    token: str | None,
    allowed_hosts: Iterable[str],
    spacy: PathLike | None,
    limits: Mapping[str, int],
) -> Iterator[Server]:
    """Yield a server that is ready to run. `models` are keyed by the references that the user gave."""
    catalogue, checked_limits, token = Catalogue(models, spacy), Limits(**limits), chosen_token(token)
    names = {each.lower() for each in allowed_hosts}
    with listening(host, port) as listener:
        if not token and not is_local(listener):
            log.warning("Anyone who can reach %s can use it. Set SRLDB_TOKEN to require a token.", url_of(listener))
        for each in catalogue.models:
            each.warm_up()
        hosts = {host.lower(), *names} if names or is_local(listener) else None
        app = application(catalogue, checked_limits, Access(token, hosts, OPEN_PATHS))
        yield Server(app, listener, str(catalogue))
