"""How a result shows itself in a notebook."""


class Displayed:
    """A result that a notebook shows as tables. `views/notebook.py` names its view."""

    def _repr_html_(self) -> str:
        # The one import that points up: a notebook asks the value itself, and offers no other way in that works
        # in every front end.
        from pcaparity.views.notebook import render_result

        return render_result(self)
