// scikit-learn's common estimators and their parts. A second module is the name
// before version 0.22. states/ checks the families that native code trusts.
#include "validators/pickle/profiles/profiles.h"

namespace tensorgate::pickle {
namespace {

// clang-format off
constexpr const char* kTerms =
    // A folder of pickles, and what makes a vectorizer open files.
    "memory:n input=content "
    // Paths of attributes, along which a native library can be loaded.
    "importance_getter=auto,coef_,feature_importances_ verbose_feature_names_out:% "
    "__doc_link_template:- "
    // The names of methods to call.
    "stack_method_=predict,predict_proba,decision_function,drop "
    "chain_method_=predict,predict_proba,predict_log_proba,decision_function "
    "_response_method=predict,predict_proba,predict_log_proba,decision_function "
    // These switch checks off.
    "_impl:- _in_fit:- _sparse_kernels:- "
    // Loading drops it, with any array that it holds.
    "_sklearn_version:t";

constexpr Symbol Estimator(Family family = Family::kEstimator) {
  return {.role = Role::kInstance, .new_object = "", .fields = kTerms, .family = family};
}

// Cython's classes are called, or made by a function that is given the class.
constexpr Symbol kNativeLoss = {Role::kInstance, "|f"};

constexpr Row kScikitLearnRows[] = {
    {"sklearn.calibration",
     "CalibratedClassifierCV _CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
     Estimator()},
    {"sklearn.cluster._affinity_propagation sklearn.cluster.affinity_propagation_",
     "AffinityPropagation", Estimator()},
    {"sklearn.cluster._agglomerative sklearn.cluster.hierarchical",
     "AgglomerativeClustering FeatureAgglomeration", Estimator()},
    {"sklearn.cluster._dbscan sklearn.cluster.dbscan_", "DBSCAN", Estimator()},
    {"sklearn.cluster._kmeans sklearn.cluster.k_means_",
     "KMeans MiniBatchKMeans", Estimator(Family::kCenters)},
    {"sklearn.cluster._mean_shift sklearn.cluster.mean_shift_", "MeanShift", Estimator()},
    {"sklearn.cluster._optics sklearn.cluster.optics_", "OPTICS", Estimator()},
    {"sklearn.cluster._spectral sklearn.cluster.spectral", "SpectralClustering", Estimator()},
    {"sklearn.compose._column_transformer", "ColumnTransformer", Estimator()},
    {"sklearn.compose._target", "TransformedTargetRegressor", Estimator()},
    {"sklearn.covariance._elliptic_envelope", "EllipticEnvelope", Estimator()},
    {"sklearn.covariance._empirical_covariance", "EmpiricalCovariance", Estimator()},
    {"sklearn.covariance._graph_lasso", "GraphicalLasso GraphicalLassoCV", Estimator()},
    {"sklearn.covariance._robust_covariance", "MinCovDet", Estimator()},
    {"sklearn.covariance._shrunk_covariance", "LedoitWolf OAS ShrunkCovariance", Estimator()},
    {"sklearn.cross_decomposition._pls sklearn.cross_decomposition.pls_",
     "CCA PLSCanonical PLSRegression PLSSVD", Estimator()},
    {"sklearn.decomposition._factor_analysis sklearn.decomposition.factor_analysis",
     "FactorAnalysis", Estimator()},
    {"sklearn.decomposition._fastica sklearn.decomposition.fastica_", "FastICA", Estimator()},
    {"sklearn.decomposition._incremental_pca sklearn.decomposition.incremental_pca",
     "IncrementalPCA", Estimator()},
    {"sklearn.decomposition._kernel_pca sklearn.decomposition.kernel_pca",
     "KernelPCA", Estimator()},
    {"sklearn.decomposition._lda sklearn.decomposition.online_lda",
     "LatentDirichletAllocation", Estimator()},
    {"sklearn.decomposition._nmf sklearn.decomposition.nmf", "MiniBatchNMF NMF", Estimator()},
    {"sklearn.decomposition._pca sklearn.decomposition.pca", "PCA", Estimator()},
    {"sklearn.decomposition._sparse_pca", "MiniBatchSparsePCA SparsePCA", Estimator()},
    {"sklearn.decomposition._truncated_svd sklearn.decomposition.truncated_svd",
     "TruncatedSVD", Estimator()},
    {"sklearn.discriminant_analysis",
     "LinearDiscriminantAnalysis QuadraticDiscriminantAnalysis", Estimator()},
    {"sklearn.dummy", "DummyClassifier DummyRegressor", Estimator()},
    {"sklearn.ensemble._bagging sklearn.ensemble.bagging",
     "BaggingClassifier BaggingRegressor", Estimator()},
    {"sklearn.ensemble._forest sklearn.ensemble.forest",
     "ExtraTreesClassifier ExtraTreesRegressor RandomForestClassifier RandomForestRegressor "
     "RandomTreesEmbedding", Estimator()},
    {"sklearn.ensemble._gb sklearn.ensemble.gradient_boosting",
     "GradientBoostingClassifier GradientBoostingRegressor", Estimator(Family::kBoosting)},
    {"sklearn.ensemble._hist_gradient_boosting.gradient_boosting",
     "HistGradientBoostingClassifier HistGradientBoostingRegressor",
     Estimator(Family::kHistogramBoosting)},
    {"sklearn.ensemble._iforest sklearn.ensemble.iforest", "IsolationForest", Estimator()},
    {"sklearn.ensemble._stacking", "StackingClassifier StackingRegressor", Estimator()},
    {"sklearn.ensemble._voting sklearn.ensemble.voting",
     "VotingClassifier VotingRegressor", Estimator()},
    {"sklearn.ensemble._weight_boosting sklearn.ensemble.weight_boosting",
     "AdaBoostClassifier AdaBoostRegressor", Estimator()},
    {"sklearn.feature_extraction._dict_vectorizer sklearn.feature_extraction.dict_vectorizer",
     "DictVectorizer", Estimator(Family::kVocabulary)},
    {"sklearn.feature_extraction._hash sklearn.feature_extraction.hashing",
     "FeatureHasher", Estimator()},
    {"sklearn.feature_extraction.text",
     "CountVectorizer TfidfVectorizer", Estimator(Family::kVocabulary)},
    {"sklearn.feature_extraction.text", "HashingVectorizer TfidfTransformer", Estimator()},
    {"sklearn.feature_selection._from_model sklearn.feature_selection.from_model",
     "SelectFromModel", Estimator()},
    {"sklearn.feature_selection._rfe sklearn.feature_selection.rfe", "RFE RFECV", Estimator()},
    {"sklearn.feature_selection._sequential", "SequentialFeatureSelector", Estimator()},
    {"sklearn.feature_selection._univariate_selection "
     "sklearn.feature_selection.univariate_selection",
     "GenericUnivariateSelect SelectFdr SelectFpr SelectFwe SelectKBest SelectPercentile",
     Estimator()},
    {"sklearn.feature_selection._variance_threshold sklearn.feature_selection.variance_threshold",
     "VarianceThreshold", Estimator()},
    {"sklearn.gaussian_process._gpc",
     "GaussianProcessClassifier _BinaryGaussianProcessClassifierLaplace", Estimator()},
    {"sklearn.gaussian_process._gpr", "GaussianProcessRegressor", Estimator()},
    {"sklearn.gaussian_process.kernels",
     "ConstantKernel DotProduct ExpSineSquared Exponentiation Matern Product RBF "
     "RationalQuadratic Sum WhiteKernel", kPlainInstance},
    {"sklearn.impute._base", "MissingIndicator SimpleImputer", Estimator()},
    {"sklearn.impute._iterative", "IterativeImputer", Estimator()},
    {"sklearn.impute._iterative",
     "_ImputerTriplet", {.role = Role::kInstance, .new_object = "***"}},
    {"sklearn.impute._knn", "KNNImputer", Estimator()},
    {"sklearn.isotonic", "IsotonicRegression", Estimator()},
    {"sklearn.kernel_approximation",
     "AdditiveChi2Sampler Nystroem PolynomialCountSketch RBFSampler SkewedChi2Sampler",
     Estimator()},
    {"sklearn.kernel_ridge", "KernelRidge", Estimator()},
    {"sklearn.linear_model._base sklearn.linear_model.base", "LinearRegression", Estimator()},
    {"sklearn.linear_model._bayes sklearn.linear_model.bayes",
     "ARDRegression BayesianRidge", Estimator()},
    {"sklearn.linear_model._coordinate_descent sklearn.linear_model.coordinate_descent",
     "ElasticNet ElasticNetCV Lasso LassoCV MultiTaskElasticNet MultiTaskElasticNetCV "
     "MultiTaskLasso MultiTaskLassoCV", Estimator()},
    {"sklearn.linear_model._glm.glm",
     "GammaRegressor PoissonRegressor TweedieRegressor", Estimator()},
    {"sklearn.linear_model._huber sklearn.linear_model.huber", "HuberRegressor", Estimator()},
    {"sklearn.linear_model._least_angle sklearn.linear_model.least_angle",
     "Lars LarsCV LassoLars LassoLarsCV LassoLarsIC", Estimator()},
    {"sklearn.linear_model._logistic sklearn.linear_model.logistic",
     "LogisticRegression LogisticRegressionCV", Estimator()},
    {"sklearn.linear_model._omp sklearn.linear_model.omp",
     "OrthogonalMatchingPursuit OrthogonalMatchingPursuitCV", Estimator()},
    {"sklearn.linear_model._passive_aggressive sklearn.linear_model.passive_aggressive",
     "PassiveAggressiveClassifier PassiveAggressiveRegressor", Estimator()},
    {"sklearn.linear_model._perceptron sklearn.linear_model.perceptron", "Perceptron", Estimator()},
    {"sklearn.linear_model._quantile", "QuantileRegressor", Estimator()},
    {"sklearn.linear_model._ransac sklearn.linear_model.ransac", "RANSACRegressor", Estimator()},
    {"sklearn.linear_model._ridge sklearn.linear_model.ridge",
     "Ridge RidgeCV RidgeClassifier RidgeClassifierCV", Estimator()},
    {"sklearn.linear_model._stochastic_gradient sklearn.linear_model.stochastic_gradient",
     "SGDClassifier SGDOneClassSVM SGDRegressor", Estimator()},
    {"sklearn.linear_model._theil_sen sklearn.linear_model.theil_sen",
     "TheilSenRegressor", Estimator()},
    {"sklearn.manifold._mds", "MDS", Estimator()},
    {"sklearn.manifold._spectral_embedding", "SpectralEmbedding", Estimator()},
    {"sklearn.manifold._t_sne", "TSNE", Estimator()},
    {"sklearn.mixture._bayesian_mixture sklearn.mixture.bayesian_mixture",
     "BayesianGaussianMixture", Estimator()},
    {"sklearn.mixture._gaussian_mixture sklearn.mixture.gaussian_mixture",
     "GaussianMixture", Estimator()},
    {"sklearn.model_selection._search", "GridSearchCV RandomizedSearchCV", Estimator()},
    {"sklearn.multiclass",
     "OneVsOneClassifier OneVsRestClassifier OutputCodeClassifier _ConstantPredictor",
     Estimator()},
    {"sklearn.multioutput",
     "ClassifierChain MultiOutputClassifier MultiOutputRegressor RegressorChain", Estimator()},
    {"sklearn.naive_bayes",
     "BernoulliNB CategoricalNB ComplementNB GaussianNB MultinomialNB", Estimator()},
    {"sklearn.neighbors._classification sklearn.neighbors.classification",
     "KNeighborsClassifier RadiusNeighborsClassifier", Estimator(Family::kNeighbors)},
    {"sklearn.neighbors._graph",
     "KNeighborsTransformer RadiusNeighborsTransformer", Estimator(Family::kNeighbors)},
    {"sklearn.neighbors._kde sklearn.neighbors.kde", "KernelDensity", Estimator()},
    {"sklearn.neighbors._lof sklearn.neighbors.lof",
     "LocalOutlierFactor", Estimator(Family::kNeighbors)},
    {"sklearn.neighbors._nca sklearn.neighbors.nca", "NeighborhoodComponentsAnalysis", Estimator()},
    {"sklearn.neighbors._nearest_centroid sklearn.neighbors.nearest_centroid",
     "NearestCentroid", Estimator()},
    {"sklearn.neighbors._regression sklearn.neighbors.regression",
     "KNeighborsRegressor RadiusNeighborsRegressor", Estimator(Family::kNeighbors)},
    {"sklearn.neighbors._unsupervised sklearn.neighbors.unsupervised",
     "NearestNeighbors", Estimator(Family::kNeighbors)},
    {"sklearn.neural_network._multilayer_perceptron sklearn.neural_network.multilayer_perceptron",
     "MLPClassifier MLPRegressor", Estimator()},
    {"sklearn.neural_network._rbm sklearn.neural_network.rbm", "BernoulliRBM", Estimator()},
    {"sklearn.pipeline", "FeatureUnion Pipeline", Estimator()},
    {"sklearn.preprocessing._data sklearn.preprocessing.data",
     "Binarizer KernelCenterer MaxAbsScaler MinMaxScaler Normalizer PowerTransformer "
     "QuantileTransformer RobustScaler StandardScaler", Estimator()},
    {"sklearn.preprocessing._discretization", "KBinsDiscretizer", Estimator()},
    {"sklearn.preprocessing._encoders", "OneHotEncoder OrdinalEncoder", Estimator()},
    {"sklearn.preprocessing._function_transformer", "FunctionTransformer", Estimator()},
    {"sklearn.preprocessing._label sklearn.preprocessing.label",
     "LabelBinarizer LabelEncoder MultiLabelBinarizer", Estimator()},
    {"sklearn.preprocessing._polynomial sklearn.preprocessing.data sklearn.preprocessing._data",
     "PolynomialFeatures", Estimator()},
    {"sklearn.preprocessing._target_encoder", "TargetEncoder", Estimator()},
    {"sklearn.random_projection", "GaussianRandomProjection SparseRandomProjection", Estimator()},
    {"sklearn.semi_supervised._label_propagation", "LabelPropagation LabelSpreading", Estimator()},
    {"sklearn.semi_supervised._self_training", "SelfTrainingClassifier", Estimator()},
    {"sklearn.svm._classes sklearn.svm.classes", "LinearSVC LinearSVR", Estimator()},
    {"sklearn.svm._classes sklearn.svm.classes",
     "NuSVC NuSVR OneClassSVM SVC SVR", Estimator(Family::kSupportVectors)},
    {"sklearn.tree._classes sklearn.tree.tree",
     "DecisionTreeClassifier DecisionTreeRegressor ExtraTreeClassifier ExtraTreeRegressor",
     Estimator(Family::kTreeModel)},

    {"sklearn.tree._tree",
     "Tree",
     {.role = Role::kInstance, .reduce = "iri|irir",
      .fields = "max_depth:i node_count:i nodes:r values:r .", .family = Family::kTree}},
    {"sklearn.ensemble._hist_gradient_boosting.predictor",
     "TreePredictor",
     {.role = Role::kInstance, .new_object = "",
      .fields = "nodes:r binned_left_cat_bitsets:r raw_left_cat_bitsets:r .",
      .family = Family::kTreePredictor}},
    {"sklearn.ensemble._hist_gradient_boosting.binning",
     "_BinMapper", Estimator(Family::kBinMapper)},
    {"sklearn.neighbors._kd_tree sklearn.neighbors.kd_tree sklearn.neighbors._ball_tree "
     "sklearn.neighbors.ball_tree",
     "newObj",
     {.role = Role::kFunction, .reduce = "G", .state = "rrrriiiiiiig|rrrriiiiiiign|rrrriiiiiiigr",
      .family = Family::kBinaryTree}},
    {"sklearn.neighbors._kd_tree sklearn.neighbors.kd_tree sklearn.neighbors._ball_tree "
     "sklearn.neighbors.ball_tree",
     "KDTree BallTree", {.role = Role::kNativeClass, .family = Family::kBinaryTree}},
    {"sklearn.metrics._dist_metrics sklearn.neighbors._dist_metrics "
     "sklearn.neighbors.dist_metrics",
     "newObj",
     {.role = Role::kFunction, .reduce = "G", .state = "frr", .family = Family::kMetric}},
    {"sklearn.metrics._dist_metrics sklearn.neighbors._dist_metrics "
     "sklearn.neighbors.dist_metrics",
     "ChebyshevDistance EuclideanDistance HaversineDistance ManhattanDistance MinkowskiDistance "
     "ChebyshevDistance64 EuclideanDistance64 HaversineDistance64 ManhattanDistance64 "
     "MinkowskiDistance64", {.role = Role::kNativeClass, .family = Family::kMetric}},

    {"sklearn._loss.loss",
     "AbsoluteError ExponentialLoss HalfBinomialLoss HalfGammaLoss HalfMultinomialLoss "
     "HalfPoissonLoss HalfSquaredError HalfTweedieLoss HalfTweedieLossIdentity HuberLoss "
     "PinballLoss", kPlainInstance},
    {"sklearn._loss.link",
     "HalfLogitLink IdentityLink Interval LogLink LogitLink MultinomialLogit", kPlainInstance},
    {"sklearn._loss._loss",
     "CyAbsoluteError CyExponentialLoss CyHalfBinomialLoss CyHalfGammaLoss CyHalfPoissonLoss "
     "CyHalfSquaredError CyHalfTweedieLoss CyHalfTweedieLossIdentity CyHuberLoss CyPinballLoss",
     kNativeLoss},
    {"sklearn._loss._loss",
     "__pyx_unpickle_CyHalfMultinomialLoss",
     {.role = Role::kFunction, .reduce = "GiI", .family = Family::kLoss}},
    {"sklearn._loss._loss",
     "CyHalfMultinomialLoss", {.role = Role::kNativeClass, .family = Family::kLoss}},
    {"sklearn.ensemble._gb_losses",
     "BinomialDeviance ExponentialLoss HuberLossFunction LeastAbsoluteError LeastSquaresError "
     "MultinomialDeviance QuantileLossFunction", kPlainInstance},
    {"sklearn.linear_model._sgd_fast sklearn.linear_model.sgd_fast",
     "EpsilonInsensitive Hinge Huber Log ModifiedHuber SquaredEpsilonInsensitive SquaredHinge "
     "SquaredLoss", kNativeLoss},
    {"sklearn.neural_network._stochastic_optimizers", "AdamOptimizer SGDOptimizer", kPlainInstance},

    {"sklearn.model_selection._split",
     "GroupKFold GroupShuffleSplit KFold LeaveOneGroupOut LeaveOneOut PredefinedSplit "
     "ShuffleSplit StratifiedGroupKFold StratifiedKFold StratifiedShuffleSplit TimeSeriesSplit",
     kPlainInstance},
    {"sklearn.metrics._scorer sklearn.metrics.scorer",
     "_PassthroughScorer _PredictScorer _ProbaScorer _Scorer _ThresholdScorer", Estimator()},
    {"sklearn.metrics._scorer sklearn.metrics.scorer", "_passthrough_scorer", kInertValue},
    {"sklearn.metrics._classification sklearn.metrics.classification",
     "accuracy_score balanced_accuracy_score f1_score log_loss precision_score recall_score",
     kInertValue},
    {"sklearn.metrics._regression sklearn.metrics.regression",
     "mean_absolute_error mean_squared_error r2_score root_mean_squared_error", kInertValue},
    {"sklearn.metrics._ranking sklearn.metrics.ranking",
     "average_precision_score roc_auc_score", kInertValue},
    {"sklearn.feature_selection._univariate_selection "
     "sklearn.feature_selection.univariate_selection",
     "chi2 f_classif f_regression", kInertValue},
    {"sklearn.feature_selection._mutual_info",
     "mutual_info_classif mutual_info_regression", kInertValue},
    {"sklearn.compose._column_transformer", "make_column_selector", kPlainInstance},
    {"sklearn.compose._column_transformer", "_RemainderColsList", kPlainInstance},
    {"sklearn.utils._bunch sklearn.utils",
     "Bunch", {.role = Role::kInstance, .new_object = "", .fields = "", .takes_entries = true}},
};
// clang-format on

}  // namespace

constexpr Profile kScikitLearnProfile = {
    "scikit-learn", "0.21.3, 1.0.2, 1.10.0", kScikitLearnRows};

}  // namespace tensorgate::pickle
