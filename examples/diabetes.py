"""Which measurements predict the progression of diabetes a year later?

The data are those of Efron, Hastie, Johnstone and Tibshirani (2004), which scikit-learn ships.
Given a file name, this also saves them as CSV, for the command line.
"""

import sys

from sklearn.datasets import load_diabetes

from pauca import LassoCV

SERUM = {"s1": "cholesterol", "s2": "ldl", "s3": "hdl", "s4": "cholesterol_to_hdl"}
SERUM |= {"s5": "log_triglycerides", "s6": "glucose"}

X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
X = X.rename(columns={"bp": "blood_pressure", **SERUM})

# The one-standard-error rule takes the sparsest model that predicts about as well as the best.
model = LassoCV(standardize=True, rule="1se").fit(X, y)

print(f"\n{len(X)} patients, {X.shape[1]} measurements; alpha = {model.alpha_:.3g} keeps:")
for name, coef in zip(model.feature_names_in_, model.coef_, strict=True):
    if coef:
        print(f"  {name:20}{coef:10.3f}")
print(f"  {'(intercept)':20}{model.intercept_:10.3f}")
print(
    f"R^2 {model.score(X, y):.3f}; the objective is within {model.dual_gap_:.0e} of its minimum\n"
)

if len(sys.argv) > 1:
    X.assign(progression=y).to_csv(sys.argv[1], index=False)
