"""Choose the data, see what was loaded, and look through it."""

from wsdg.ui import navigation, state
from wsdg.ui.data import browser, loading, report, source

navigation.header("Data", "Pick a demo or bring your own, and see exactly what was loaded.")
source.choose_source()
loading.progress()

dataset = state.dataset()
report.summary(dataset)
loading.reading(dataset)
report.findings(dataset)

browser.browse(dataset)
navigation.link("domains", "Next: find the hidden domains")
