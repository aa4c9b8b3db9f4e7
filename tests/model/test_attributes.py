"""The attributes of `Model` are documented and cannot be assigned."""

import inspect
import re

import pytest

import mlr_teach as mlr


def test_class_docstring_lists_every_public_member(model):
    sections = inspect.getdoc(mlr.Model).partition("Attributes\n")[2].partition("Examples\n")[0]
    entries = re.findall(r"^(\w[\w, ]*?)(?: : .*)?$", sections, re.MULTILINE)
    documented_names = {name for entry in entries for name in entry.split(", ")} - {"Methods"}
    assert documented_names == {name for name in dir(model) if not name.startswith("_")}


def test_every_attribute_is_a_documented_property():
    # For any other descriptor, `model.sse?` in IPython would show the docstring of float.
    members = {name: getattr(mlr.Model, name) for name in dir(mlr.Model) if name[0] != "_"}
    assert "sse" in members
    for name, member in members.items():
        assert isinstance(member, property) or inspect.isfunction(member), name
        assert member.__doc__, name


@pytest.mark.parametrize("name", ["solution", "frame", "sse", "new_attribute"])
def test_assignment_raises_attribute_error(model, name):
    with pytest.raises(AttributeError):
        setattr(model, name, None)
