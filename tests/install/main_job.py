"""A user's first job, with an installed package and an installed program, which must agree."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_diabetes

import pauca

package = Path(pauca.__file__).parent
assert package.is_relative_to(sys.prefix)
assert {"py.typed", "_native.pyi"} < {path.name for path in package.iterdir()}

data = load_diabetes(scaled=False)
X, y = data.data, data.target
header = ",".join([*data.feature_names, "y"])
np.savetxt("diabetes.csv", np.c_[X, y], delimiter=",", header=header, comments="")

model = pauca.LassoCV(standardize=True, rule="1se").fit(X, y)
assert model.converged_
assert 0.45 < model.score(X, y) < 0.52

program = os.environ["PAUCA_PROGRAM"]
command = f"lasso diabetes.csv --target y --alpha {model.alpha_} --json -o model.json"
result = json.loads(subprocess.check_output([program, *command.split()]))
coef = [result["coef"].get(name, 0) for name in data.feature_names]
np.testing.assert_allclose(coef, model.coef_, rtol=1e-6)
np.testing.assert_allclose(pauca.load("model.json").predict(X), model.predict(X), rtol=1e-6)
predicted = subprocess.check_output([program, "predict", "model.json", "diabetes.csv"]).split()
np.testing.assert_allclose(np.array(predicted[1:], float), model.predict(X), rtol=1e-6)
