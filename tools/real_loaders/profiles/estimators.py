"""Fitted scikit-learn models, saved by joblib, by pickle and by skops."""

import pickle
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import skops.io
from sklearn import (
    calibration,
    cluster,
    compose,
    decomposition,
    discriminant_analysis,
    ensemble,
    feature_selection,
    gaussian_process,
    impute,
    linear_model,
    mixture,
    model_selection,
    multiclass,
    naive_bayes,
    neighbors,
    neural_network,
    pipeline,
    preprocessing,
    svm,
    tree,
)
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.feature_extraction import text

ROWS, FEATURES = 30, 4
TEXTS = ["red green", "green blue blue", "red"] * (ROWS // 3)


def models() -> dict[str, Any]:
    few = {"n_estimators": 2, "max_depth": 2, "random_state": 0}
    columns = compose.ColumnTransformer(
        [("scale", preprocessing.StandardScaler(), [0, 1])], remainder="passthrough"
    )
    voters = [("a", linear_model.LogisticRegression()), ("b", naive_bayes.GaussianNB())]
    return {
        "logistic": linear_model.LogisticRegression(),
        "ridge": linear_model.Ridge(),
        "lasso": linear_model.LassoCV(cv=2, alphas=2),
        "sgd": linear_model.SGDClassifier(random_state=np.random.RandomState(0)),
        "svc": svm.SVC(),
        "sparse_svc": pipeline.make_pipeline(preprocessing.KBinsDiscretizer(2), svm.NuSVC()),
        "one_class": svm.OneClassSVM(kernel="poly"),
        "svr": svm.SVR(),
        "linear_svc": svm.LinearSVC(),
        "tree": tree.DecisionTreeClassifier(max_depth=3, random_state=0),
        "forest": ensemble.RandomForestClassifier(**few),
        "extra_trees": ensemble.ExtraTreesRegressor(**few),
        "isolation": ensemble.IsolationForest(n_estimators=2, random_state=0),
        "boosting": ensemble.GradientBoostingClassifier(**few),
        "boosting_regressor": ensemble.GradientBoostingRegressor(**few),
        "histogram": ensemble.HistGradientBoostingClassifier(max_iter=2, min_samples_leaf=3),
        "ada": ensemble.AdaBoostClassifier(n_estimators=2),
        "voting": ensemble.VotingClassifier(voters),
        "kd_tree": neighbors.KNeighborsClassifier(algorithm="kd_tree", leaf_size=4),
        "ball_tree": neighbors.KNeighborsRegressor(algorithm="ball_tree", leaf_size=4, p=1),
        "brute": neighbors.RadiusNeighborsRegressor(algorithm="brute"),
        "density": neighbors.KernelDensity(leaf_size=4),
        "histogram_regressor": ensemble.HistGradientBoostingRegressor(
            max_iter=2, min_samples_leaf=3
        ),
        "mlp": neural_network.MLPClassifier((3,), max_iter=2, random_state=0),
        "process": gaussian_process.GaussianProcessRegressor(optimizer=None),
        "imputed": pipeline.make_pipeline(
            impute.IterativeImputer(max_iter=1),
            preprocessing.FunctionTransformer(np.log1p),
            feature_selection.SelectFromModel(linear_model.Ridge()),
            preprocessing.TargetEncoder(target_type="continuous", cv=2),
        ),
        "bagging": ensemble.BaggingRegressor(tree.DecisionTreeRegressor(max_depth=1), 2),
        "bayes": naive_bayes.GaussianNB(),
        "lda": discriminant_analysis.LinearDiscriminantAnalysis(),
        "kmeans": cluster.KMeans(2, n_init=1, random_state=0),
        "mixture": mixture.GaussianMixture(2, random_state=0),
        "one_vs_rest": multiclass.OneVsRestClassifier(linear_model.LogisticRegression()),
        "calibrated": calibration.CalibratedClassifierCV(svm.LinearSVC(), cv=2),
        "search": model_selection.GridSearchCV(linear_model.Ridge(), {"alpha": [1, 2]}, cv=2),
        "pipeline": pipeline.make_pipeline(
            impute.SimpleImputer(),
            columns,
            feature_selection.SelectKBest(k=3),
            decomposition.PCA(2),
            preprocessing.KBinsDiscretizer(2),
            linear_model.LogisticRegression(),
        ),
        "text": pipeline.make_pipeline(text.TfidfVectorizer(), naive_bayes.MultinomialNB()),
    }


def features() -> Any:
    values = np.random.RandomState(0).rand(ROWS, FEATURES)
    values[:, 3] = np.arange(ROWS) // 10
    return values


def write(folder: Path) -> None:
    labels = np.array(["a", "b", "c"] * (ROWS // 3), object)
    for name, model in models().items():
        is_classifier = model.__sklearn_tags__().estimator_type == "classifier"
        model.fit(TEXTS if name == "text" else features(), labels if is_classifier else range(ROWS))
        joblib.dump(model, folder / f"{name}.joblib")
        (folder / f"{name}.pkl").write_bytes(pickle.dumps(model, 4))
        skops.io.dump(model, folder / f"{name}.skops")
