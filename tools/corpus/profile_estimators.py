"""The seeds for the states of scikit-learn's estimators."""

import struct
from collections.abc import Sequence

from profile_arrays import matrix
from profile_opcodes import (
    RECONSTRUCT,
    Cases,
    Op,
    build,
    call,
    dtype,
    get,
    instance,
    named,
    new,
    objects,
    pairs,
    put,
    raw_array,
    records,
    vector,
    void,
    zeros,
)

TREE = "sklearn.tree._tree.Tree"
# Left child, right child and feature.
STUMP = ((1, 2, 0), (-1, -1, -2), (-1, -1, -2))
NODE = "left_child:i1 right_child:i1 feature:i1"
PREDICTOR_NODE = "v:u1 c:u1 feature:u1 t:u1 m:u1 left:u1 right:u1 g:u1 d:u1 is_leaf:u1"
RANGE = "idx_start:i8 idx_end:i8 is_leaf:i8 radius:f8"
FULL_PREDICTOR_NODE = (
    "value:f8 count:u4 feature_idx:i8 num_threshold:f8 missing_go_to_left:u1 left:u4 right:u4 "
    "gain:f8 depth:u4 is_leaf:u1 bin_threshold:u1 is_categorical:u1 bitset_idx:u4"
)
FUNCTION = named("builtins.float")


def with_floats(layout: str, field: str) -> str:
    return " ".join(f"{field}:f4" if f.startswith(f"{field}:") else f for f in layout.split())


def tree(
    rows: Sequence[Sequence[int]] = STUMP,
    layout: str = NODE,
    arguments: Sequence[object] = (),
    **changes: object,
) -> Op:
    state = {"max_depth": 1, "node_count": len(rows), "nodes": records(layout, *rows)}
    return build(call(TREE, *(arguments or (1, vector(1), 1))), state | changes)


def complete_tree() -> Op:
    """With every part that version 1.10 needs to load it. The others have only what is checked."""
    whole, real = dtype("i8"), dtype("f8")
    fields = {
        "left_child": (whole, 0),
        "right_child": (whole, 8),
        "feature": (whole, 16),
        "threshold": (real, 24),
        "left_cat_bitset": (void(32, (dtype("u4"), (8,))), 32),
        "impurity": (real, 64),
        "n_node_samples": (whole, 72),
        "weighted_n_node_samples": (real, 80),
        "missing_go_to_left": (dtype("u1"), 88),
        "split_kind": (dtype("i1"), 89),
    }
    data = b"".join(struct.pack("<3q72x", *row) for row in STUMP)
    nodes = raw_array(void(96, None, tuple(fields), fields), (3,), data)
    arguments = (1, vector(1, code="i8"), 1, vector(-1, code="i8"))
    return tree(arguments=arguments, nodes=nodes, values=zeros(3, 1, 1))


def tree_model(**changes: object) -> Op:
    parts = {"n_features_in_": 1, "tree_": tree()}
    return instance("sklearn.tree._classes.DecisionTreeRegressor", parts, **changes)


def trees() -> Cases:
    def with_first_field(kind: Op, size: int = 3) -> Op:
        fields = {"left_child": (kind, 0), "right_child": (put(dtype("i1")), 1)}
        fields["feature"] = (get(), 2)
        return tree(nodes=raw_array(void(size, None, tuple(fields), fields), (1,), bytes(size)))

    leaves = STUMP[1:]
    yield "pickle-profile.tree", tree()
    yield "pickle-profile.tree_complete", complete_tree()
    for about, arguments in {
        "negative_width": (-1, vector(1), 1),
        "no_outputs": (1, vector(), 0),
        "outputs": (1, vector(1), 2),
        "no_classes": (1, vector(0), 1),
        "categories": (1, vector(1), 1, vector(0, 0)),
        "categories_rank": (1, vector(1), 1, zeros(1, 1)),
    }.items():
        yield f"object-state.tree_{about}", tree(arguments=arguments)
    for about, rows in {
        "empty": (),
        "orphan": leaves,
        "feature": ((1, 2, 1), *leaves),
        "cycle": ((0, 2, 0), *leaves),
        "child": ((1, 3, 0), *leaves),
        "shared_child": ((1, 1, 0), *leaves),
    }.items():
        yield f"object-state.tree_{about}", tree(rows)
    yield "object-state.tree_count", tree(node_count=4)
    yield "object-state.tree_shallow", tree(max_depth=0)
    yield "object-state.tree_deep", tree(max_depth=2**31)
    yield "unchecked-state.tree_float_classes", tree(arguments=(1, zeros(1), 1))
    yield "unchecked-state.tree_unbuilt", call(TREE, 1, vector(1), 1)
    yield "unchecked-state.tree_no_records", tree(nodes=zeros(3))
    yield "pickle-misuse.tree_no_dtype", tree(nodes=raw_array(Op(b"N"), (0,), b""))
    for field in ("left_child", "right_child", "feature"):
        yield f"unchecked-state.tree_no_{field}", tree(layout=NODE.replace(field, "other"))
        yield f"unchecked-state.tree_float_{field}", tree(layout=with_floats(NODE, field))
    many = "".join(f" {number:x}:i1" for number in range(254))
    yield "unchecked-state.tree_257_fields", tree(STUMP[1:2], NODE + many)
    yield "unchecked-state.tree_subarray", with_first_field(void(1, (dtype("i1"), (1,))))
    huge = void(0, (void(0), (-1,)))
    yield "unchecked-state.tree_negative_subarray", with_first_field(huge)

    today = tree(layout=NODE + " a:i1 b:i1 c:i1 d:i1 e:i1")
    twice = pairs("tree_", None, "tree_", None)
    yield "pickle-profile.tree_model", tree_model()
    yield "pickle-profile.tree_model_unfitted", tree_model(tree_=...)
    yield "pickle-profile.tree_model_old", tree_model(n_features_in_=..., n_features_=1)
    yield "object-state.tree_model_width", tree_model(n_features_in_=2)
    yield "unchecked-state.tree_model_no_width", tree_model(n_features_in_=...)
    yield "unchecked-state.tree_model_old_width", tree_model(n_features_in_=..., tree_=today)
    yield "unchecked-state.tree_model_preprocessor", tree_model(_preprocessor=1)
    yield "unchecked-state.tree_model_no_tree", tree_model(tree_=1)
    yield "unchecked-state.tree_model_method", tree_model(_validate_X_predict=FUNCTION)
    yield (
        "unchecked-state.tree_model_repeated_key",
        build(new("sklearn.tree.tree.ExtraTreeRegressor"), twice),
    )
    bagging = "sklearn.ensemble._bagging.BaggingRegressor"
    yield "pickle-global.bare_tree", instance(bagging, estimators_=[tree()])
    yield "pickle-global.tree_held_twice", tree_model(tree_=put(tree()), other=get())
    yield "pickle-global.tree_model_misused_tree", tree_model(tree_=call(TREE))


def boosting() -> Cases:
    def start(kind: str = "Classifier", **changes: object) -> Op:
        parts = {"n_outputs_": 1, "strategy": "prior", "class_prior_": zeros(2)}
        return instance(f"sklearn.dummy.Dummy{kind}", parts, **changes)

    def loss(name: str = "HalfMultinomialLoss", **changes: object) -> Op:
        return instance(f"sklearn._loss.loss.{name}", {"link": new(link)}, **changes)

    def model(kind: str = "Classifier", /, **changes: object) -> Op:
        parts = {
            "estimators_": objects((1, 2), put(tree_model()), get()),
            "init_": start(kind),
            "_loss": loss(),
        }
        return instance(f"sklearn.ensemble._gb.GradientBoosting{kind}", parts, **changes)

    def stages(*items: object) -> Op:
        return model("Regressor", estimators_=objects((len(items), 1), *items))

    link = "sklearn._loss.link.IdentityLink"
    old_loss = instance("sklearn.ensemble._gb_losses.MultinomialDeviance", K=2)
    wider = tree_model(n_features_in_=2, tree_=tree(arguments=(2, vector(1), 1)))
    yield "pickle-profile.boosting", model()
    yield "pickle-profile.boosting_unfitted", model(estimators_=...)
    yield "pickle-profile.boosting_regressor", stages(tree_model())
    yield "pickle-profile.boosting_zero", model(init_="zero", n_trees_per_iteration_=2)
    yield "pickle-profile.boosting_old_zero", model(init_="zero", _loss=..., loss_=old_loss)
    yield "unchecked-state.boosting_list", model(estimators_=[])
    yield "unchecked-state.boosting_own_start", model(init_=None)
    yield "unchecked-state.boosting_two_outputs", model(init_=start(n_outputs_=2))
    yield "unchecked-state.boosting_start_method", model(init_=start(predict_proba=FUNCTION))
    yield "unchecked-state.boosting_no_width", stages(tree_model(n_features_in_=...))
    yield "pickle-profile.boosting_old", model(_loss=..., loss_=old_loss)
    yield "unchecked-state.boosting_other_start", model("Regressor", init_=start())
    for about, other in {
        "changed_loss": loss(is_multiclass=False),
        "no_loss": None,
        "loss_method": loss(get_init_raw_predictions=FUNCTION),
        "own_link": loss(link=new("sklearn.utils.Bunch")),
        "link_method": loss(link=instance(link, link=FUNCTION)),
    }.items():
        yield f"unchecked-state.boosting_{about}", model(_loss=other)
    module = "sklearn._loss._loss"
    native = call(
        f"{module}.__pyx_unpickle_CyHalfMultinomialLoss",
        named(f"{module}.CyHalfMultinomialLoss"),
        0xE3B0C44,
        (),
    )
    yield "pickle-profile.native_losses", [native, call(f"{module}.CyHuberLoss", 0.5)]
    yield "object-state.boosting_binary_loss", model(_loss=loss("HuberLoss"))
    yield "object-state.boosting_regressor_columns", model("Regressor")
    yield "unchecked-state.boosting_strategy", model(init_=start(strategy="uniform"))
    yield "unchecked-state.boosting_used_strategy", model(init_=start(_strategy="uniform"))
    yield "object-state.boosting_no_stage", stages(None)
    yield "object-state.boosting_unfitted_stage", stages(tree_model(tree_=...))
    yield "object-state.boosting_widths", stages(tree_model(), wider)


def histogram_boosting() -> Cases:
    module = "sklearn.ensemble._hist_gradient_boosting"

    def model(**changes: object) -> Op:
        name = f"{module}.gradient_boosting.HistGradientBoostingRegressor"
        return instance(name, {"n_features_in_": 1, "_predictors": []}, **changes)

    def with_nodes(layout: str, right: int = 2, *last: int) -> Op:
        leaf = (*[0] * 9, 1)[: len(layout.split())]
        root = (0, 0, 0, 0, 0, 1, right, 0, 0, 0, *last)[: len(layout.split())]
        nodes = records(layout, root, leaf, leaf)
        return model(_predictors=[[instance(f"{module}.predictor.TreePredictor", nodes=nodes)]])

    plain = PREDICTOR_NODE
    today = plain + " b:u1 is_categorical:u1"
    yield "pickle-profile.histogram", with_nodes(FULL_PREDICTOR_NODE)
    yield "pickle-profile.histogram_old", with_nodes(plain)
    yield "pickle-profile.histogram_unfitted", model(_predictors=...)
    mapper = new(f"{module}.binning._BinMapper")
    yield "pickle-profile.histogram_mapper", model(_bin_mapper=mapper)
    yield (
        "pickle-global.mapper_as_step",
        instance("sklearn.pipeline.Pipeline", steps=[("a", mapper)]),
    )
    yield "object-state.histogram_child", with_nodes(plain, 3)
    yield "unchecked-state.histogram_categories", with_nodes(today, 2, 0, 1)
    yield "unchecked-state.histogram_few_fields", with_nodes("value:u1")
    yield "unchecked-state.histogram_no_left", with_nodes(plain.replace("left", "other"))
    yield "unchecked-state.histogram_wide_flag", with_nodes(plain.replace("leaf:u1", "leaf:u4"))
    for field in ("left", "right", "feature"):
        yield f"unchecked-state.histogram_float_{field}", with_nodes(with_floats(plain, field))
    yield "unchecked-state.histogram_preprocessor", model(_preprocessor=1)
    yield "unchecked-state.histogram_no_width", model(n_features_in_=...)
    yield "unchecked-state.histogram_no_stages", model(_predictors=())
    yield "unchecked-state.histogram_no_stage", model(_predictors=[()])
    yield "unchecked-state.histogram_no_predictor", model(_predictors=[[None]])


def binary_trees() -> Cases:
    def unbuilt(module: str, name: str) -> Op:
        return call(f"sklearn.{module}.newObj", named(f"sklearn.{module}.{name}"))

    def metric(weights: object, name: str = "Minkowski") -> Op:
        empty = unbuilt("metrics._dist_metrics", f"{name}Distance64")
        return build(empty, (2.0, weights, zeros(1, 1)))

    def search(kind: str = "KDTree", /, **changes: object) -> Op:
        """Two points on a line, in one leaf."""
        state = {
            "points": zeros(2, 1),
            "order": vector(0, 1, code="i8"),
            "nodes": records(RANGE, (0, 2, 1)),
            "bounds": zeros(2, 1, 1),
            "leaf_size": 2,
            "levels": 1,
            "count": 1,
            **dict.fromkeys(("trims", "leaves", "splits", "calls"), 0),
            "metric": metric(zeros(1), "Euclidean"),
            "weights": None,
        } | changes
        module = "neighbors._kd_tree" if kind == "KDTree" else "neighbors._ball_tree"
        return build(
            unbuilt(module, kind), tuple(part for part in state.values() if part is not ...)
        )

    split = records(RANGE, (0, 2, 0), (0, 1, 1), (1, 2, 1))
    yield (
        "pickle-profile.kd_tree",
        search(nodes=split, count=3, bounds=zeros(2, 3, 1)),
    )
    yield "pickle-profile.ball_tree", search("BallTree", bounds=zeros(1, 1, 1), weights=zeros(2))
    yield "pickle-profile.kd_tree_minkowski", search(metric=metric(zeros(0)))
    yield "pickle-profile.kd_tree_weighted_metric", search(metric=metric(zeros(1)))
    yield "object-state.kd_tree_unbuilt", unbuilt("neighbors._kd_tree", "KDTree")
    for part in ("points", "order", "nodes", "bounds", "weights"):
        yield f"object-state.kd_tree_{part}_rank", search(**{part: zeros()})
    yield "object-state.kd_tree_weights", search(weights=zeros(1))
    yield "object-state.kd_tree_no_nodes", search(nodes=records(RANGE))
    yield "object-state.kd_tree_leaf_size", search(leaf_size=0)
    yield "object-state.kd_tree_count", search(count=3)
    yield "object-state.kd_tree_bounds", search(bounds=zeros(1, 1, 1))
    yield "object-state.kd_tree_index", search(order=vector(0, 2))
    for about, row in {
        "negative_start": (-1, 2, 1),
        "reversed_range": (2, 1, 1),
        "end": (0, 3, 1),
        "no_children": (0, 2, 0),
    }.items():
        yield f"object-state.kd_tree_{about}", search(nodes=records(RANGE, row))
    yield "object-state.kd_tree_metric_weights", search(metric=metric(zeros(2)))
    sphere = metric(zeros(1), "Haversine")
    yield "object-state.kd_tree_haversine", search(metric=sphere)
    yield (
        "pickle-profile.kd_tree_haversine",
        search(metric=sphere, points=zeros(2, 2), bounds=zeros(2, 1, 2)),
    )
    yield "object-state.kd_tree_metric_rank", search(metric=metric(zeros()))
    yield "unchecked-state.kd_tree_old", search(weights=...)
    yield "unchecked-state.kd_tree_no_records", search(nodes=zeros(1))
    for field in ("idx_start", "idx_end", "is_leaf"):
        nodes = records(with_floats(RANGE, field), (0, 2, 1))
        yield f"unchecked-state.kd_tree_float_{field}", search(nodes=nodes)
    no_state = unbuilt("metrics._dist_metrics", "EuclideanDistance64")
    yield "unchecked-state.kd_tree_unbuilt_metric", search(metric=no_state)
    yield "unchecked-state.kd_tree_no_metric", search(metric=new("sklearn.utils.Bunch"))


def neighbors() -> Cases:
    def model(name: str = "_classification.KNeighborsClassifier", /, **changes: object) -> Op:
        parts = {"_fit_X": zeros(1, 1), "n_features_in_": 1, "n_samples_fit_": 1, "metric": "l1"}
        labels = {"_y": vector(0), "classes_": vector(7)}
        return instance(f"sklearn.neighbors.{name}", parts | labels, **changes)

    old = model("regression.KNeighborsRegressor", n_features_in_=..., n_samples_fit_=...)
    yield "pickle-profile.neighbors", model()
    yield "pickle-profile.neighbors_unfitted", model(_fit_X=...)
    yield "pickle-profile.neighbors_old", old
    yield "pickle-profile.neighbors_two_outputs", model(outputs_2d_=True, _y=zeros(1, 2))
    yield "object-state.neighbors_rank", model(_fit_X=zeros(1))
    yield "object-state.neighbors_width", model(n_features_in_=2)
    yield "object-state.neighbors_count", model(n_samples_fit_=2)
    yield "object-state.neighbors_few_labels", model(_y=vector())
    yield "object-state.neighbors_label", model(_y=vector(1))
    radius = "_classification.RadiusNeighborsClassifier"
    given = "precomputed"
    yield "pickle-profile.neighbors_precomputed", model(metric=given, effective_metric_=given)
    yield "pickle-profile.neighbors_parameters", model(metric_params={"p": 3, "w": None})
    yield "pickle-profile.radius_tree", model(radius, _fit_method="kd_tree")
    yield "pickle-profile.radius_weighted", model(radius, weights="distance")
    yield "unchecked-state.radius_brute", model(radius, _fit_method="brute")
    yield "unchecked-state.neighbors_half_precomputed", model(metric=given)
    yield "unchecked-state.neighbors_no_metric", model(metric=[given])
    norms = {"Y_norm_squared": zeros(0)}
    yield "unchecked-state.neighbors_norms", model(effective_metric_params_=norms)
    yield "unchecked-state.neighbors_bunch", model(metric_params=new("sklearn.utils.Bunch"))
    yield "unchecked-state.neighbors_no_width", model(n_features_in_=...)
    yield "unchecked-state.neighbors_no_labels", model(_y=...)
    yield "unchecked-state.neighbors_no_classes", model(classes_=...)

    def means(**attributes: object) -> Op:
        return instance("sklearn.cluster._kmeans.KMeans", n_features_in_=1, **attributes)

    yield "pickle-profile.centers", means(cluster_centers_=zeros(1, 1))
    empty = (named("numpy.matrix"), (0,), b"b")
    state = (1, (1, 1), dtype("f8"), False, bytes(8))
    for about, centers in {
        "matrix": build(call(RECONSTRUCT, *empty), state),
        "dill_matrix": call("dill._dill._create_array", named(RECONSTRUCT), empty, state, None),
    }.items():
        yield f"unchecked-state.centers_{about}", means(cluster_centers_=centers)
    yield "pickle-profile.centers_unfitted", means()
    yield "object-state.centers_rank", means(cluster_centers_=zeros(1))
    yield "object-state.centers_empty", means(cluster_centers_=zeros(0, 1))


def support_vectors() -> Cases:
    def model(kind: str = "SVC", /, **changes: object) -> Op:
        parts = {
            "kernel": "rbf",
            "probability": False,
            "support_": vector(0, 1),
            "support_vectors_": zeros(2, 1),
            "_n_support": vector(1, 1),
            "_dual_coef_": zeros(1, 2),
            "_intercept_": zeros(1),
            "_probA": put(zeros(0)),
            "_probB": get(),
        }
        return instance(f"sklearn.svm._classes.{kind}", parts, **changes)

    def precomputed(vectors: Op, fitted: object = (2, 2)) -> Op:
        return model(kernel="precomputed", support_vectors_=vectors, shape_fit_=fitted)

    row = matrix(_shape=(1, 2), indptr=vector(0, 1))
    full = matrix(_shape=(1, 2), indptr=vector(0, 2), indices=vector(0, 1), data=zeros(2))
    yield "pickle-profile.svc", model()
    yield "pickle-profile.svr", model("SVR")
    yield "pickle-profile.svc_unfitted", new("sklearn.svm._classes.SVC")
    yield "pickle-profile.svc_sparse", model(support_vectors_=matrix(), _dual_coef_=full)
    yield "pickle-profile.svc_precomputed", precomputed(zeros(0, 0))
    yield "pickle-profile.svc_probabilities", model(probability=True, _probA=put(zeros(1)))
    yield "object-state.svc_precomputed_index", precomputed(zeros(0, 0), (1, 1))
    yield "object-state.svc_precomputed_no_shape", precomputed(zeros(0, 0), None)
    yield "object-state.svc_precomputed_sparse", precomputed(matrix())
    yield "pickle-global.svc_other_kernels", model(_sparse_kernels=["rbf"])
    yield "object-state.svc_vectors_rank", model(support_vectors_=zeros(2))
    yield "object-state.svc_few_vectors", model(support_vectors_=zeros(1, 1))
    yield "object-state.svc_one_class", model(_n_support=vector(2))
    yield "object-state.svc_counts", model(_n_support=vector(2, 1))
    yield "object-state.svc_negative_count", model(_n_support=vector(3, -1))
    yield "object-state.svr_counts", model("SVR", _n_support=vector(2))
    yield "object-state.svc_coefficients", model(_dual_coef_=zeros(1, 1))
    yield "object-state.svc_sparse_coefficients", model(_dual_coef_=row)
    yield "object-state.svc_intercepts", model(_intercept_=zeros(0))
    yield "object-state.svc_uneven_probabilities", model(_probB=zeros(1))
    yield "object-state.svc_many_probabilities", model(_probA=put(zeros(2)))
    yield "object-state.svc_no_probabilities", model(probability=True)
    yield "unchecked-state.svc_columns", model(support_vectors_=matrix("csc"))
    yield "unchecked-state.svc_own_kernel", model(kernel=None)
    yield "unchecked-state.svc_no_values", model(_dual_coef_=matrix(data=...))
    for part in ("support_", "_n_support", "_dual_coef_", "_intercept_", "_probB"):
        yield f"unchecked-state.svc_no_{part.strip('_').lower()}", model(**{part: ...})
    yield "unchecked-state.svc_no_proba", model(_probA=..., _probB=...)


def vocabularies() -> Cases:
    def model(words: object) -> Op:
        name = "sklearn.feature_extraction.text.CountVectorizer"
        return instance(name, vocabulary_=words, dtype=named("numpy.int64"))

    def scalar(code: str, data: object) -> Op:
        return call("numpy._core.multiarray.scalar", dtype(code), data)

    yield "pickle-profile.vocabulary", model({"a": scalar("u1", b"\1"), Op(b"U\1b"): 0})
    yield "pickle-profile.vocabulary_empty", model({})
    yield "pickle-profile.vocabulary_unfitted", model(...)
    yield "object-state.vocabulary_column", model({"a": 1})
    yield "object-state.vocabulary_negative", model({"a": scalar("i1", b"\xff")})
    yield "unchecked-state.vocabulary_repeated", model(pairs("a", 0, "a", 1))
    yield "unchecked-state.vocabulary_two_spellings", model({"é": 0, Op(b"U\1\xe9"): 1, 2: 2})
    yield "unchecked-state.vocabulary_list", model([])
    yield "unchecked-state.vocabulary_text", model({"a": "0"})
    yield "unchecked-state.vocabulary_float", model({"a": scalar("f4", bytes(4))})
    yield "unchecked-state.vocabulary_short", model({"a": scalar("i4", bytes(2))})
    yield "pickle-misuse.vocabulary_scalar", model({"a": scalar("i4", None)})


def cases() -> Cases:
    yield from vocabularies()
    for group in (trees, boosting, histogram_boosting, binary_trees, neighbors, support_vectors):
        yield from group()
