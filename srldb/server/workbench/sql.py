"""The SQL page, and its CSV download."""

import time

from fastapi import APIRouter, Response

from ..._util.errors import SrldbError, StoreLockedError
from ...store.views import definitions
from . import query_pool
from .context import Context

router = APIRouter()

EXAMPLES = {
    "How often each label is used": "SELECT corpus, label, count(*) AS arguments\nFROM arguments\n"
    "GROUP BY ALL ORDER BY corpus, arguments DESC",
    "Who did what to whom": "SELECT corpus, sentence, sense, label, text\nFROM phrases\n"
    "ORDER BY corpus, sentence, predicate, argument\nLIMIT 100",
    "The commonest confusions": "SELECT run, gold, predicted, count(*) AS errors\nFROM errors WHERE kind = 'label'\n"
    "GROUP BY ALL ORDER BY errors DESC\nLIMIT 20",
    "What each revision changed": "SELECT corpus, revision, kind, count(*) AS edits\nFROM edits\n"
    "GROUP BY ALL ORDER BY ALL",
}


@router.get("/sql")
def sql_page(context: Context, sql: str = "", download: bool = False) -> Response:
    table = error = None
    started = time.monotonic()
    try:
        if not sql.strip():
            query_pool.warm_up()
        elif download:
            headers = {"Content-Disposition": 'attachment; filename="query.csv"'}
            return Response(query_pool.csv(context.store.path, sql), media_type="text/csv", headers=headers)
        else:
            table = query_pool.table(context.store.path, sql)
    except StoreLockedError:
        raise
    except SrldbError as refusal:
        error = str(refusal)
    return context.render(
        "sql.html",
        400 if error else 200,
        sql=sql,
        table=table,
        error=error,
        seconds=time.monotonic() - started,
        limit=query_pool.SECONDS,
        examples=EXAMPLES,
        views=definitions(),
    )
