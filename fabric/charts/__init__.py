"""Results to Plotly figures. Pages and reports share them."""
