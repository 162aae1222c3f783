"""The commands for reviewing annotation: `corpus check` and `lexicon import|list|remove`."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from srldb._util.plurals import count_of

from .common import Db, Json, OnlyCorpus, Replace, group, open_store
from .printing import show, show_json, show_records

lexicon_app = group("Manage lexicons of rolesets, imported from PropBank frame files.")

_SENTENCES = 8  # sentence numbers listed for each finding


def check(
    corpus: OnlyCorpus = None,
    other: Annotated[
        str | None,
        Argument(help="A second corpus, to check for shared sentences and for labels that only one of the two has."),
    ] = None,
    lexicon: Annotated[str | None, Option(help="Check senses and roles against this lexicon.")] = None,
    limit: Annotated[
        int, Option(min=0, help="Number of findings to show of each kind. --json includes all of them.")
    ] = 5,
    json: Json = False,
    db: Db = None,
) -> None:
    """Check a corpus for likely annotation mistakes."""
    findings = open_store(db).check_corpus(corpus, other, lexicon=lexicon)
    if json:
        show_json(findings)
        return
    if not findings:
        show("The checks found no likely mistakes.")
    for (kind, name), members in groupby(findings, lambda each: (each.check, each.corpus)):
        of_kind = list(members)
        show(f"{kind.replace('_', ' ').capitalize()} in {name}: {len(of_kind):,}\n{of_kind[0].advice}")
        for finding in of_kind[:limit]:
            numbers, more = ", ".join(map(str, finding.sentences[:_SENTENCES])), len(finding.sentences) - _SENTENCES
            plural = "s" if len(finding.sentences) > 1 else ""
            show(f"  {finding.subject[:70]}  (sentence{plural} {numbers}{f' and {more:,} more' if more > 0 else ''})")
        show(f"  and {len(of_kind) - limit:,} more\n" if len(of_kind) > limit else "")


@lexicon_app.command("import")
def import_(
    path: Annotated[Path, Argument(help="A folder of frame files, or a tar or zip archive of them.")],
    name: Annotated[str | None, Option(help="The lexicon's name. Default: the name of the folder or archive.")] = None,
    replace: Replace = False,
    json: Json = False,
    db: Db = None,
) -> None:
    """Import rolesets and their roles from frame files. Malformed files are reported and skipped."""
    done = open_store(db).import_lexicon(path, name, replace=replace)
    if json:
        show_json(done._asdict())
    else:
        skipped = f" Malformed files skipped: {len(done.skipped)}." if done.skipped else ""
        size = f"{count_of(done.rolesets, 'roleset')} and {count_of(done.roles, 'role')}"
        show(f"The lexicon '{done.lexicon}' has {size}.{skipped}")


@lexicon_app.command("list")
def list_(json: Json = False, db: Db = None) -> None:
    """List the stored lexicons."""
    result = open_store(db).sql("FROM lexicons ORDER BY lexicon")
    show_json(result.dicts()) if json else show_records(result.dicts(), result.columns)


@lexicon_app.command()
def remove(name: Annotated[str, Argument(help="A stored lexicon.")], json: Json = False, db: Db = None) -> None:
    """Remove a lexicon. Existing models are not affected."""
    open_store(db).remove_lexicon(name)
    show_json({"removed": name}) if json else show(f"Removed the lexicon '{name}'.")
