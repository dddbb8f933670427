"""When it helps: where a method beats the plain SVM, and which of its parts win or lose the points."""

from wsdg.ui import controls, state
from wsdg.ui.experiments import helps
from wsdg.ui.navigation import header

header("When it helps", "Where a method beats a plain SVM, where it does not, and which of its parts decide.")

view = controls.tabs("helps.view", "View", {"map": "When does it help?", "ablation": "Why? WSDG taken apart"})
(helps.map_view if view == "map" else helps.ablation_view)(state.dataset())
