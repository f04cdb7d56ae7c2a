"""Out-of-fold forecasts with five folds grouped by task, judged and saved: fit_sklearn.py RUNS.parquet OUT.parquet."""

import sys

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

runs, forecasts = pd.read_parquet(sys.argv[1]), []
# The task's record: the other models' success on it.
own, everyone = (runs.groupby(keys)["success"] for keys in (["task", "model"], "task"))
others = (everyone.transform("sum") - own.transform("sum")) / (everyone.transform("size") - own.transform("size"))
runs["record"] = logit(0.1 + 0.8 * others)
print("task_family,model,brier_before,brier,auroc_before,auroc,auroc_without_record")
for (family, model), rows in runs[runs["ending"] == "done"].groupby(["family", "model"]):
    y, stated = rows["success"].to_numpy(), rows["confidence"].to_numpy()
    counts = np.log1p(rows[["steps", "calls", "input_tokens", "output_tokens"]].to_numpy())
    learner = make_pipeline(StandardScaler(), LogisticRegression())
    tasks = pd.factorize(rows["task"])[0]

    def out_of_fold(*more):
        x = np.column_stack([logit(stated), counts, *more])
        learner.fit(x, y)
        return cross_val_predict(learner, x, y, groups=tasks, cv=GroupKFold(5), method="predict_proba")[:, 1]

    p, alone = out_of_fold(rows["record"]), out_of_fold()
    forecasts.append(pd.DataFrame({"id": rows["id"], "p": p, "without_record": alone}))
    figures = brier_score_loss(y, stated), brier_score_loss(y, p), roc_auc_score(y, stated), roc_auc_score(y, p)
    print(family, model, *figures, roc_auc_score(y, alone), sep=",")
pd.concat(forecasts).to_parquet(sys.argv[2])
