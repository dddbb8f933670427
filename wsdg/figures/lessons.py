"""Each lesson's figures: the scene on which the student predicts, and then the result."""

import plotly.graph_objects as go

from wsdg.figures.likelihood import matrix_figure, spectrum_figure
from wsdg.figures.plane import (
    add_domain_means,
    add_means,
    add_points_by_domain,
    add_regions,
    add_unseen,
    plane_figure,
    points_figure,
    result_figure,
)
from wsdg.figures.style import class_colours
from wsdg.views.lessons import BagsOutcome, DomainsOutcome, OutliersOutcome, RankOutcome, TextOutcome
from wsdg.views.playground import find_regions

# Figures to stand side by side, each with its sentence on how to read it.
Panels = list[tuple[go.Figure, str]]
_SMALL = 320


def bags(found: BagsOutcome, is_shown: bool) -> Panels:
    """Points, and the means of their bags."""
    trained, colours = found.trained, class_colours(found.trained.data.classes)
    if not is_shown:
        return [(points_figure(trained, colours), "Colour is the label, and a cross is a wrong one.")]
    figure = points_figure(trained, colours, trained.model.class_scores)
    figure.update_traces(marker_opacity=0.45, selector={"type": "scatter"})
    add_means(figure, found.means, [colours[name] for name in found.mean_labels], "bag mean", "square")
    return [(figure, "Crosses are wrong labels, and squares the means of bags, on WSDG's regions.")]


def domains(found: DomainsOutcome, is_shown: bool) -> Panels:
    """The regions of one classifier for all, and of one for each discovered domain."""
    trained, colours = found.trained, class_colours(found.trained.data.classes)
    if not is_shown:
        return [(result_figure(trained, colours, None), "Dots are for training, and diamonds are the test.")]
    data, weights = trained.data, trained.model.domain_weights_
    figure = add_regions(plane_figure(data, _SMALL), find_regions(data, trained.model.class_scores), colours)
    add_unseen(add_points_by_domain(figure, data.train, weights.argmax(axis=1)), data.test, colours)
    add_domain_means(figure, weights.T @ data.train.features, "mean", "star", "solid")
    single = result_figure(trained, colours, found.single.class_scores, _SMALL)
    return [
        (single.update_layout(showlegend=False), "**One for all.** Diamonds are the test points."),
        (
            figure.update_layout(showlegend=False),
            "**One for each domain.** Colour is the domain, and the line between two means is their MMD.",
        ),
    ]


def outliers(found: OutliersOutcome, is_shown: bool) -> Panels:
    """The domains' means before and after WSDG weighs the samples."""
    train, model = found.trained.data.train, found.trained.model
    confidence = model.confidence_ if is_shown else None
    figure = add_points_by_domain(
        plane_figure(train), train, model.domain_weights_.argmax(axis=1), confidence
    )
    figure.update_traces(marker_opacity=0.6)
    add_domain_means(figure, found.means, "mean of all", "square", "dot")
    if not is_shown:
        return [(figure, "Crosses are outliers, and squares the means of the two domains.")]
    add_domain_means(figure, found.weighted_means, "mean by h̃", "star", "solid")
    return [
        (figure, "Crosses are outliers and size is h̃; each domain's mean moves from its square to its star.")
    ]


def text(found: TextOutcome, is_shown: bool) -> Panels:
    """The regions without the text's help, and with it."""
    trained, colours = found.trained, class_colours(found.trained.data.classes)
    if not is_shown:
        how = "Crosses are the diggers, which are labelled cat, and diamonds are the test."
        return [(_diggers_on_top(result_figure(trained, colours, None)), how)]
    models = {"Without text": trained.model, "With text": found.with_text}
    return [
        (
            _diggers_on_top(result_figure(trained, colours, model.class_scores, _SMALL)),
            f"**{title}.** Crosses are the diggers, and diamonds the test.",
        )
        for title, model in models.items()
    ]


def rank(found: RankOutcome, is_shown: bool) -> Panels:
    """One class's likelihood matrix, and its singular values."""
    if not is_shown:
        figure = add_points_by_domain(plane_figure(found.points), found.points, found.domains)
        return [(figure, "The samples of one class, coloured by their hidden domain.")]
    matrix = matrix_figure(found.G, found.blocks, ("Sample", "Classifier"), height=_SMALL)
    matrix.update_traces(zmin=0, zmax=float(found.G.max()), selector={"type": "heatmap"})
    spectrum = spectrum_figure({"G": found.singular_values[:15]}, 0, _SMALL).update_layout(showlegend=False)
    return [
        (matrix, "A cell is stronger the more its classifier accepts its sample."),
        (spectrum, "Few large values mean a low rank."),
    ]


def _diggers_on_top(figure: go.Figure) -> go.Figure:
    return figure.update_traces(zorder=1, marker_size=12, selector={"marker_symbol": "x"})
