"""The report of one run: a single HTML file with its galleries and plots, which needs no network."""

from collections.abc import Iterator, Sequence

import numpy as np

from wsdg.cleaning.options import CUTOFF
from wsdg.exports.markup import gallery, heading, headline, own_photos_section, page, paragraph, plot, table
from wsdg.figures.outliers import spread_figure
from wsdg.figures.style import DROPPED, KEPT, domain_colour, domain_name
from wsdg.figures.training import confusion_classes, confusion_figure, convergence_figure
from wsdg.methods import METHODS, TUNED_SVM, gives
from wsdg.support.arrays import in_turn
from wsdg.training.parameters import parameters_of
from wsdg.training.runs import Run
from wsdg.training.splits import training_rows
from wsdg.views.domains import representative_rows
from wsdg.views.label_scores import LabelScores

MAX_CLASSES, MAX_MISTAKES, MAX_ROWS = 60, 50, 200
PER_END, PER_DOMAIN = 5, 20


def accuracy_lines(run: Run) -> Iterator[str]:
    """The accuracy beside the tuned SVM's, and what qualifies it."""
    yield f"{METHODS[run.method].title}: {run.evaluation.text(run.noun)}."
    if run.method != TUNED_SVM:
        yield f"The tuned SVM, on the same samples: {run.tuned_svm_evaluation}."
    yield from run.notes


def report_html(run: Run, own_photos: Sequence[str] = ()) -> str:
    """The whole report. ``own_photos`` are sentences on the accuracy on the reader's own photos."""
    sections = (_mistakes, _labels, _domains, _training, _data)
    title = f"{METHODS[run.method].title} on {run.dataset.name}"
    first = [*_summary(run), *own_photos_section(own_photos)]
    return page(title, [*first, *(part for section in sections for part in section(run))])


def _summary(run: Run) -> Iterator[str]:
    accuracy, *notes = accuracy_lines(run)
    yield headline(accuracy)
    yield from map(paragraph, filter(None, (*notes, METHODS[run.method].summary, run.dataset.description)))
    by_class = run.evaluation.table()
    yield heading("Accuracy by class")
    yield table(by_class.itertuples(index=False), by_class.columns.tolist())


def _mistakes(run: Run) -> Iterator[str]:
    test = run.dataset.test
    scored = test.labels != ""
    labels, predictions = test.labels[scored], run.predictions[scored]
    classes = confusion_classes(labels, predictions)
    how_to_read = "Right answers lie on the diagonal."
    if len(classes) < len(set(labels) | set(predictions)):
        how_to_read += f" These are the {len(classes)} most confused classes."
    yield heading("Which classes are confused")
    yield plot(confusion_figure(labels, predictions, classes), how_to_read)
    wrong = np.flatnonzero(scored & (test.labels != run.predictions))
    rows = in_turn(wrong, test.labels)[:MAX_MISTAKES]
    if len(rows):
        yield heading(f"Mistakes: {len(rows):,} of {len(wrong):,} shown", 3)
        yield gallery(test, rows, [f"{test.labels[row]} → {run.predictions[row]}" for row in rows], DROPPED)


def _labels(run: Run) -> Iterator[str]:
    if not gives(run.model, "confidence"):
        return
    samples = training_rows(run.dataset)
    suspects = LabelScores.of_model(samples, run.model)
    reasons = run.model.reasons_ if gives(run.model, "verdicts") else np.full(len(samples), "")
    scores, order = suspects.scores, suspects.order
    yield heading("Which labels are doubted")
    verdict = f"{(scores < CUTOFF).sum():,} of {len(samples):,} training labels are suspect."
    yield paragraph(f"{verdict} {suspects.against_truth(CUTOFF)}")
    figure = spread_figure(scores, suspects.name, CUTOFF, suspects.is_wrong)
    yield plot(figure, "Samples left of the dashed line are suspect.")
    yield paragraph(f"Each class from its most to its least trusted samples, with their {suspects.name}.")
    for name in samples.classes[:MAX_CLASSES]:
        rows = order[samples.labels[order] == name][::-1]
        rows = rows if len(rows) <= 2 * PER_END else np.r_[rows[:PER_END], rows[-PER_END:]]
        captions = [f"{scores[row]:.2f} {reasons[row]}" for row in rows]
        yield heading(name, 3)
        yield gallery(samples, rows, captions, np.where(scores[rows] < CUTOFF, DROPPED, KEPT))
    if len(samples.classes) > MAX_CLASSES:
        yield paragraph(f"These are the first {MAX_CLASSES} classes. The per-sample CSV has all.")


def _domains(run: Run) -> Iterator[str]:
    if not gives(run.model, "domains") or (weights := run.model.domain_weights_).shape[1] < 2:
        return
    samples, domains = training_rows(run.dataset), weights.argmax(axis=1)
    yield heading("The hidden domains")
    yield paragraph("Typical and untypical training samples of each domain that was discovered.")
    for domain, members in enumerate(representative_rows(samples, domains)):
        rows = in_turn(members, samples.labels)[:PER_DOMAIN]
        yield heading(f"{domain_name(domain)}: {len(members):,} samples", 3)
        yield gallery(samples, rows, samples.labels[rows], domain_colour(domain))


def _training(run: Run) -> Iterator[str]:
    yield heading("Training")
    described, used = parameters_of(run.method, run.dataset), run.model.get_params()
    facts = [
        ("Training samples", f"{len(training_rows(run.dataset)):,}"),
        ("Features", f"{run.dataset.features.shape[1]:,} from {run.dataset.encoder or 'a table'}"),
        *((one.title, one.unset if used[name] is None else used[name]) for name, one in described.items()),
        ("Random seed", used.get("random_state")),
        ("Training time", f"{run.seconds:.2f} s"),
    ]
    yield table(facts)
    if gives(run.model, "planes"):
        history, settled = run.model.objective_history_, run.model.converged_
        ending = "Training ended when it levelled off." if settled else "It had not settled at the end."
        yield plot(convergence_figure(history, "Step"), f"The objective after each step. {ending}")


def _data(run: Run) -> Iterator[str]:
    data = run.dataset
    if data.warnings:
        yield heading("Warnings about the data")
        yield from map(paragraph, data.warnings)
    if data.skipped:
        yield heading(f"Skipped: {min(MAX_ROWS, len(data.skipped)):,} of {len(data.skipped):,} shown")
        yield table(data.skipped[:MAX_ROWS])
