"""The playground: the tuned SVM and WSDG on the same points, with one message a view."""

import streamlit as st

from wsdg.data.synthetic import Scene
from wsdg.figures.plane import add_bag, domain_figure, points_figure, result_figure
from wsdg.figures.style import domain_name
from wsdg.support.wording import count
from wsdg.ui import charts, controls, glossary
from wsdg.ui.learn.bags import bag_chart, show_bag
from wsdg.ui.learn.setup import FLATTENED, IN_TWO_DIMENSIONS, colours_of, current_models
from wsdg.views.playground import SETTINGS, Trained, domain_regions
from wsdg.views.run_examples import dropped_sentence

_LOOK, _BAG = "learn.look", "learn.bag"
OBJECTIVE = (
    r"\begin{gathered}\min_{h,\,w,\,\xi}\ \tfrac12\sum_{c,m}\|w_{c,m}\|^2 + C_1\sum_l \xi_l \\"
    r"{} - C_2\,\mathrm{SMMD}(B\circ h)\end{gathered}"
)
CONSTRAINT = (
    r"\begin{gathered}\frac{1}{|\mathcal B_l|}\sum_{i\in\mathcal B_l} h_i\Big(\sum_m \hat\beta_{i,m}\,"
    r"w_{Y_l,m} - w_{\tilde c,\tilde m}\Big)^\top x_i \\ \ge \eta - \xi_l\end{gathered}"
)


def show() -> None:
    source, trained = current_models("learn.data", "learn.", IN_TWO_DIMENSIONS, Scene(), SETTINGS.eta)
    assert trained is not None
    looks = {
        "result": ("Who wins", _result),
        "bags": ("Wrong labels", _bags),
        "domains": ("Domains", _domains),
    }
    look = controls.tabs(_LOOK, "Look at", {name: title for name, (title, _) in looks.items()})
    looks[look][1](trained)
    if source == FLATTENED:
        st.caption(
            "These are the first samples of each class after PCA, which loses most of what features hold."
        )
    else:
        st.caption("Another random seed, in the sidebar, draws other points.")
    with st.expander("What WSDG minimises"):
        st.latex(OBJECTIVE)
        st.latex(CONSTRAINT)
        st.markdown(
            r"There is one classifier $w_{c,m}$ for each class and domain. $h_i \in \{0, 1\}$ keeps a share "
            r"$\eta$ of each bag $\mathcal B_l$, and the kept points must on average beat every other class "
            r"$\tilde c$ in every domain $\tilde m$, or pay $\xi_l$. $B$ and $\hat\beta$ say which domain a "
            r"point is in, and SMMD how far apart the domains are."
        )


def _result(trained: Trained) -> None:
    glossary.markdown(f"**{trained.gain.sentence('WSDG', 'the tuned SVM')}**")
    sides = {"Tuned SVM": trained.svm, "WSDG": trained.model}
    captions = (
        "The background colour shows which class is predicted there. Diamonds are test points: one is "
        "predicted right if it has the colour of its background.",
        "Dots are training points, and crosses are training points with a wrong label. Select one to see "
        "its bag.",
    )
    for column, (title, model), how in zip(st.columns(2), sides.items(), captions, strict=True):
        with column:
            accuracy = trained.accuracy(model)
            st.subheader(f"{title}: {accuracy.share:.1%}", anchor=False)
            st.caption(f"{accuracy.interval_text}, on {accuracy.basis('test point')}")
            figure = result_figure(trained, colours_of(trained), model.class_scores)
            bag_chart(figure, how, trained, _BAG, title, {_LOOK: "bags"})


def _bags(trained: Trained) -> None:
    colours, confidence = colours_of(trained), trained.model.confidence_
    st.markdown(f"**{dropped_sentence(trained.data.train, confidence)}**")
    left, right = st.columns([3, 2], gap="medium")
    with right:
        bag = controls.number(_BAG, "Bag", 1, len(trained.bags), 1, width=160) - 1
        show_bag(trained, bag, confidence)
    with left:
        figure = add_bag(points_figure(trained, colours, confidence=confidence), trained, bag, colours)
        how = "A point's size is its h̃, and a cross has a wrong label. Select a point to see its bag."
        bag_chart(figure, how, trained, _BAG, "bags")


def _domains(trained: Trained) -> None:
    colours, regions = colours_of(trained), domain_regions(trained)
    if len(regions) == 1:
        st.markdown("**With one domain WSDG has one classifier, and its boundaries are straight.**")
    else:
        glossary.markdown(
            f"**WSDG splits the points into {count(len(regions), 'domain')}, with a linear classifier for "
            "each. The highest score decides, so the joint boundary can bend.**"
        )
    *columns, last = st.columns(len(regions) + 1)
    for domain, column in enumerate(columns):
        with column:
            figure = domain_figure(trained, colours, domain, regions[domain])
            how = f"**{domain_name(domain)}:** its points, and its own classifier."
            bag_chart(figure, how, trained, _BAG, f"domain {domain}", {_LOOK: "bags"})
    with last:
        figure = result_figure(trained, colours, trained.model.class_scores, 280).update_layout(
            showlegend=False
        )
        charts.chart(figure, "**Together,** with the test points as diamonds.", key="learn together")
