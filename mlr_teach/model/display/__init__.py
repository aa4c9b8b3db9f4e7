"""Plain-text and HTML output of models, tables and test results.

document       `Document` and `Grid`: lines and tables rendered as plain text and as HTML
number_format  the choice of how many digits to display
tables         `Table` and `FormattedSeries`: full precision, displayed rounded
notes          the notes that several tables share
summary        the summary that a model displays
"""
