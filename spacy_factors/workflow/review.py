"""Review: ask about the terms that matter most, and keep each answer for every later run."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from threadpoolctl import threadpool_limits

from spacy_factors.errors import InputError
from spacy_factors.teacher.review import Question, questions
from spacy_factors.texts.spelling import fold
from spacy_factors.vocabulary.answers import Answer, save_answers
from spacy_factors.workflow.edits import current_answers
from spacy_factors.workflow.expand import make_teacher
from spacy_factors.workflow.labelled import implied_answers, labelled_docs
from spacy_factors.workflow.read import load_sample
from spacy_factors.workflow.run import Location, Run, open_run, saved_settings
from spacy_factors.workflow.vectors import load_stand_ins


class Review:
    def __init__(self, run: Run) -> None:
        answers = current_answers(run)
        self.labels = list(run.settings.labels)
        self._path = run.answers
        self._teacher = make_teacher(load_sample(run), run.settings, load_stand_ins(run), added=list(answers))
        self._answers = implied_answers(labelled_docs(run.settings), self._teacher) | answers

    def questions(self) -> Iterator[Question]:
        """The open questions, most useful first. Ask for them again after each answer, since it changes them."""
        # On a busy machine, threads make these many small products several times slower.
        with threadpool_limits(1):
            scores = self._teacher.term_scores(self._answers)
        return questions(self._teacher, scores, answered=set(self._answers))

    def answer(self, term: str, label: str | None) -> None:
        """Say which label the term has, or None if it has none. The answer is on disk when this returns."""
        if label is not None and label not in self.labels:
            raise InputError(f"There is no label {label!r}. Use one of {', '.join(self.labels)}, or None.")
        if not fold(term):
            raise InputError("The term is empty. Give a word or a phrase.")
        answer = Answer(term, label, added=fold(term) not in self._teacher.candidates.index)
        save_answers(self._path, [answer])
        self._answers[fold(term)] = answer


@contextmanager
def review(output: Location) -> Iterator[Review]:
    """Review the terms of a folder that `learn` has written. Call `learn` again afterwards to retrain."""
    with open_run(saved_settings(Path(output)), Path(output)) as run:
        yield Review(run)
