"""The fitted model, its tables and tests, model comparison and subset selection.

The numerical work is done in `mlr_teach.core`. This package adds names, validation and display.

fitting         `fit` and `fit_matrix`
validation      checks on a model, and errors of `core` restated with column names and row labels
base            `BaseModel`: the state and attributes of a fit, which the modules below take
model           `Model`: `BaseModel` with the public methods
types           type aliases for the arguments of those methods
estimates       the coefficient table, the covariance matrix and predictions
hypotheses      F tests, t tests and their result classes
anova           the overall ANOVA table, and sums of squares of types 1 to 3
diagnostics     influence measures and variance inflation factors
comparison      `compare`: the partial F test of two nested models
selection       `best_subsets`: the best subset of terms of each size
display         plain-text and HTML output
interpretation  `explain`: a sentence for each coefficient, and cautions
"""

from mlr_teach.model.comparison import compare
from mlr_teach.model.display.tables import Table
from mlr_teach.model.fitting import fit, fit_matrix
from mlr_teach.model.hypotheses import FTest, TTest
from mlr_teach.model.model import Model
from mlr_teach.model.selection import best_subsets

__all__ = ["FTest", "Model", "TTest", "Table", "best_subsets", "compare", "fit", "fit_matrix"]
