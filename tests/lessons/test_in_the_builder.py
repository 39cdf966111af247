"""Every model of the course can be taken into the builder."""

import json

import qteach as qt
from qteach.labs.builder import documents
from qteach.labs.builder.forms.form import form_of
from qteach.labs.builder.python_code import as_python
from qteach.widgets.lab.widget import LabWidget


def models_in(lesson):
    found = [value for value in lesson.names.values() if isinstance(value, qt.Model)]
    for lab in lesson.widgets(LabWidget):
        models = lab.model
        found += models.values() if isinstance(models, dict) else [models]
    return [model for model in found if isinstance(model, qt.Model)]


def test_each_opens_runs_and_comes_back_equal_by_file_link_and_code(lesson):
    assert lesson.shown
    for model in models_in(lesson):
        try:
            data = model.to_dict()
        except ValueError as error:
            assert "is a function" in str(error)
            continue
        builder = qt.Builder(model, charts="svg")
        document = builder._project.document()
        names = {}
        exec(as_python(builder.model), names)
        by_file = documents.from_file(documents.as_text(document, indent=1)).drawing.model
        by_link = documents.from_link(documents.as_fragment(document)).drawing.model
        for again in (builder.model, names["model"], by_file, by_link):
            assert again.to_dict() == data
            assert not model.components or again.checked().key() == model.checked().key()
        if model.components:
            assert builder.lab.sim.model.key() == model.checked().key()
        for name in model.components:
            json.dumps(
                [[field.spec for field in one.fields] for one in form_of(model, (name,)).sections],
                allow_nan=False,
            )
        builder.close()
