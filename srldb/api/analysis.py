"""Where a run fails, why, and whether a change helped."""

import logging
from numbers import Real

from ..analysis import comparison, errors
from ..analysis.comparison import Comparison
from ..analysis.errors import ErrorSummary, Filter, Record
from ..analysis.explanation import Explanation, explain
from ..exceptions import SrldbError
from ..files import PathLike, writing_text
from ..store import corpora, lexicons
from ..store.query import Result
from ..systems.model import Model
from ..systems.options import Decoding
from .models import Models, Reference

log = logging.getLogger(__name__)

SURE = 0.9  # as in the suspects view


def _whole(number: float) -> int:
    """A data frame gives NumPy's integers, or floats in a column with gaps. DuckDB and JSON take neither."""
    if not isinstance(number, Real) or number % 1:
        raise SrldbError(f"Runs, sentences and tokens have whole numbers, and {number!r} is none.")
    return int(number)


class Analysis(Models):
    def errors(
        self,
        run: int,
        *,
        kind: str | None = None,
        label: str | None = None,
        lemma: str | None = None,
        where: str | None = None,
        suspects: bool = False,
        min_probability: float | None = None,
        lexicon: str | None = None,
        limit: int = 10,
    ) -> ErrorSummary:
        """A run's errors by kind, confusion and step, what correcting them is worth, and examples.

        `where` is a SQL condition over the `errors` view. `suspects` takes those that the model was sure of, the
        surest first. Roles are described from `lexicon`, or else from the stored one that the model was trained with.
        """
        run, limit = _whole(run), _whole(limit)
        chosen = Filter(kind, label, lemma, where, SURE if suspects and min_probability is None else min_probability)
        with self._database.reading() as session:
            record = errors.run_record(session, run)
            if suspects and record["sha256"] is None:
                raise SrldbError(f"Run {run} is another system's output, which has no probabilities to be sure with.")
            if suspects and record["on_training_data"]:
                log.warning("The model has learnt this corpus's slips too. A run of `train --cv 5` finds more of them.")
            lexicon = lexicons.of_model(session, record["sha256"]) if lexicon is None else lexicon
            roles = {} if lexicon is None else lexicons.get(session, lexicon).roles
            return errors.summary(session, run, chosen, max(limit, 0), roles, surest=suspects)

    def breakdown(
        self, run: int, by: str, *, label: str | None = None, lemma: str | None = None, where: str | None = None
    ) -> Result:
        """Precision, recall and F1 of the arguments in each group of one dimension of the `breakdowns` view."""
        run = _whole(run)
        with self._database.reading() as session:
            errors.run_record(session, run)
            return errors.breakdown(session, run, by, Filter(None, label, lemma, where))

    def compare(self, a: int, b: int, *, resamples: int = 10_000, seed: int = 0, limit: int = 5) -> Comparison:
        """Two runs on one corpus, with a paired bootstrap over sentences. Each `delta` is B minus A."""
        with self._database.reading() as session:
            runs = comparison.comparable(session, _whole(a), _whole(b))
        models = [self.model(f"{each['model']}:{each['version']}") for each in runs if each["version"]]
        with self._database.reading() as session:
            return comparison.compare(session, runs, models, resamples, seed, max(limit, 0))

    def explain(
        self, run: int, sentence: int, predicate: int, argument: int | None = None, *, model: Reference | None = None
    ) -> Explanation:
        """The decisions about one predicate or argument of a run. `model` is for a run of an exported model."""
        run, sentence, predicate = map(_whole, (run, sentence, predicate))
        argument = None if argument is None else _whole(argument)
        with self._database.reading() as session:
            record = errors.run_record(session, run)
            own = corpora.sentence(session, corpora.get(session, record["corpus"]), sentence)
        if record["oracle"]:
            raise SrldbError(f"In run {run} the gold answers chose, not the model. Explain a run without --oracle.")
        decoding = Decoding(record["predicates"] == "find", bool(record["reranker"]), False, record["gold_senses"])
        return explain(self._model_of(record, model), own, record["layer"], predicate, argument, decoding)

    def _model_of(self, run: Record, given: Reference | None) -> Model:
        if run["sha256"] is None:
            raise SrldbError(f"Run {run['run']} is another system's output, so there is no model to look into.")
        if run["folds"]:
            raise SrldbError(f"Run {run['run']} is a cross-validation, whose models are not kept. Use `srldb eval`.")
        if given is None and not run["version"]:
            raise SrldbError(f"The model of run {run['run']} is not in the store. Name its file with --model.")
        return self.model(given or f"{run['model']}:{run['version']}", expect_sha256=run["sha256"])

    def report(
        self, run: int, other: int | None = None, *, output: PathLike, limit: int = 2_000, force: bool = False
    ) -> None:
        """Write one HTML file on a run, or on two. It draws at most `limit` of the propositions with errors."""
        from ..analysis.report import render

        run, other = _whole(run), None if other is None else _whole(other)
        compared = None if other is None else self.compare(run, other)
        with self._database.reading() as session:
            page = render(session, [run] if other is None else [run, other], compared, max(limit, 0))
        with writing_text(self.checked_output(output, force=force)) as stream:
            stream.write(page)
