// Written by tools/generate_coreml_tables.py from coremltools 9.0.

extern const MessageSpec kModel;
extern const MessageSpec kModelDescription;
extern const MessageSpec kFunctionDescription;
extern const MessageSpec kFeatureDescription;
extern const MessageSpec kFeatureType;
extern const MessageSpec kInt64FeatureType;
extern const MessageSpec kDoubleFeatureType;
extern const MessageSpec kStringFeatureType;
extern const MessageSpec kImageFeatureType;
extern const MessageSpec kImageFeatureTypeEnumeratedImageSizes;
extern const MessageSpec kImageFeatureTypeImageSize;
extern const MessageSpec kImageFeatureTypeImageSizeRange;
extern const MessageSpec kSizeRange;
extern const MessageSpec kArrayFeatureType;
extern const MessageSpec kArrayFeatureTypeEnumeratedShapes;
extern const MessageSpec kArrayFeatureTypeShape;
extern const MessageSpec kArrayFeatureTypeShapeRange;
extern const MessageSpec kDictionaryFeatureType;
extern const MessageSpec kSequenceFeatureType;
extern const MessageSpec kStateFeatureType;
extern const MessageSpec kMetadata;
extern const MessageSpec kMetadataUserDefinedEntry;
extern const MessageSpec kPipelineClassifier;
extern const MessageSpec kPipeline;
extern const MessageSpec kPipelineRegressor;
extern const MessageSpec kGLMRegressor;
extern const MessageSpec kGLMRegressorDoubleArray;
extern const MessageSpec kSupportVectorRegressor;
extern const MessageSpec kKernel;
extern const MessageSpec kLinearKernel;
extern const MessageSpec kRBFKernel;
extern const MessageSpec kPolyKernel;
extern const MessageSpec kSigmoidKernel;
extern const MessageSpec kSparseSupportVectors;
extern const MessageSpec kSparseVector;
extern const MessageSpec kSparseNode;
extern const MessageSpec kDenseSupportVectors;
extern const MessageSpec kDenseVector;
extern const MessageSpec kCoefficients;
extern const MessageSpec kTreeEnsembleRegressor;
extern const MessageSpec kTreeEnsembleParameters;
extern const MessageSpec kTreeEnsembleParametersTreeNode;
extern const MessageSpec kTreeEnsembleParametersTreeNodeEvaluationInfo;
extern const MessageSpec kNeuralNetworkRegressor;
extern const MessageSpec kNeuralNetworkLayer;
extern const MessageSpec kTensor;
extern const MessageSpec kConvolutionLayerParams;
extern const MessageSpec kValidPadding;
extern const MessageSpec kBorderAmounts;
extern const MessageSpec kBorderAmountsEdgeSizes;
extern const MessageSpec kSamePadding;
extern const MessageSpec kWeightParams;
extern const MessageSpec kQuantizationParams;
extern const MessageSpec kLinearQuantizationParams;
extern const MessageSpec kLookUpTableQuantizationParams;
extern const MessageSpec kPoolingLayerParams;
extern const MessageSpec kPoolingLayerParamsValidCompletePadding;
extern const MessageSpec kActivationParams;
extern const MessageSpec kActivationLinear;
extern const MessageSpec kActivationReLU;
extern const MessageSpec kActivationLeakyReLU;
extern const MessageSpec kActivationThresholdedReLU;
extern const MessageSpec kActivationPReLU;
extern const MessageSpec kActivationTanh;
extern const MessageSpec kActivationScaledTanh;
extern const MessageSpec kActivationSigmoid;
extern const MessageSpec kActivationSigmoidHard;
extern const MessageSpec kActivationELU;
extern const MessageSpec kActivationSoftsign;
extern const MessageSpec kActivationSoftplus;
extern const MessageSpec kActivationParametricSoftplus;
extern const MessageSpec kInnerProductLayerParams;
extern const MessageSpec kEmbeddingLayerParams;
extern const MessageSpec kBatchnormLayerParams;
extern const MessageSpec kMeanVarianceNormalizeLayerParams;
extern const MessageSpec kL2NormalizeLayerParams;
extern const MessageSpec kSoftmaxLayerParams;
extern const MessageSpec kLRNLayerParams;
extern const MessageSpec kCropLayerParams;
extern const MessageSpec kPaddingLayerParams;
extern const MessageSpec kPaddingLayerParamsPaddingConstant;
extern const MessageSpec kPaddingLayerParamsPaddingReflection;
extern const MessageSpec kPaddingLayerParamsPaddingReplication;
extern const MessageSpec kUpsampleLayerParams;
extern const MessageSpec kResizeBilinearLayerParams;
extern const MessageSpec kSamplingMode;
extern const MessageSpec kCropResizeLayerParams;
extern const MessageSpec kBoxCoordinatesMode;
extern const MessageSpec kUnaryFunctionLayerParams;
extern const MessageSpec kAddLayerParams;
extern const MessageSpec kMultiplyLayerParams;
extern const MessageSpec kAverageLayerParams;
extern const MessageSpec kScaleLayerParams;
extern const MessageSpec kBiasLayerParams;
extern const MessageSpec kMaxLayerParams;
extern const MessageSpec kMinLayerParams;
extern const MessageSpec kDotProductLayerParams;
extern const MessageSpec kReduceLayerParams;
extern const MessageSpec kLoadConstantLayerParams;
extern const MessageSpec kReshapeLayerParams;
extern const MessageSpec kFlattenLayerParams;
extern const MessageSpec kPermuteLayerParams;
extern const MessageSpec kConcatLayerParams;
extern const MessageSpec kSplitLayerParams;
extern const MessageSpec kSequenceRepeatLayerParams;
extern const MessageSpec kReorganizeDataLayerParams;
extern const MessageSpec kSliceLayerParams;
extern const MessageSpec kSimpleRecurrentLayerParams;
extern const MessageSpec kGRULayerParams;
extern const MessageSpec kUniDirectionalLSTMLayerParams;
extern const MessageSpec kLSTMParams;
extern const MessageSpec kLSTMWeightParams;
extern const MessageSpec kBiDirectionalLSTMLayerParams;
extern const MessageSpec kCustomLayerParams;
extern const MessageSpec kCustomLayerParamsParametersEntry;
extern const MessageSpec kCustomLayerParamsCustomLayerParamValue;
extern const MessageSpec kCopyLayerParams;
extern const MessageSpec kBranchLayerParams;
extern const MessageSpec kNeuralNetwork;
extern const MessageSpec kNeuralNetworkPreprocessing;
extern const MessageSpec kNeuralNetworkImageScaler;
extern const MessageSpec kNeuralNetworkMeanImage;
extern const MessageSpec kNetworkUpdateParameters;
extern const MessageSpec kLossLayer;
extern const MessageSpec kCategoricalCrossEntropyLossLayer;
extern const MessageSpec kMeanSquaredErrorLossLayer;
extern const MessageSpec kOptimizer;
extern const MessageSpec kSGDOptimizer;
extern const MessageSpec kDoubleParameter;
extern const MessageSpec kDoubleRange;
extern const MessageSpec kInt64Parameter;
extern const MessageSpec kInt64Range;
extern const MessageSpec kInt64Set;
extern const MessageSpec kAdamOptimizer;
extern const MessageSpec kBoolParameter;
extern const MessageSpec kLoopLayerParams;
extern const MessageSpec kLoopBreakLayerParams;
extern const MessageSpec kLoopContinueLayerParams;
extern const MessageSpec kRangeStaticLayerParams;
extern const MessageSpec kRangeDynamicLayerParams;
extern const MessageSpec kClipLayerParams;
extern const MessageSpec kCeilLayerParams;
extern const MessageSpec kFloorLayerParams;
extern const MessageSpec kSignLayerParams;
extern const MessageSpec kRoundLayerParams;
extern const MessageSpec kExp2LayerParams;
extern const MessageSpec kSinLayerParams;
extern const MessageSpec kCosLayerParams;
extern const MessageSpec kTanLayerParams;
extern const MessageSpec kAsinLayerParams;
extern const MessageSpec kAcosLayerParams;
extern const MessageSpec kAtanLayerParams;
extern const MessageSpec kSinhLayerParams;
extern const MessageSpec kCoshLayerParams;
extern const MessageSpec kTanhLayerParams;
extern const MessageSpec kAsinhLayerParams;
extern const MessageSpec kAcoshLayerParams;
extern const MessageSpec kAtanhLayerParams;
extern const MessageSpec kErfLayerParams;
extern const MessageSpec kGeluLayerParams;
extern const MessageSpec kEqualLayerParams;
extern const MessageSpec kNotEqualLayerParams;
extern const MessageSpec kLessThanLayerParams;
extern const MessageSpec kLessEqualLayerParams;
extern const MessageSpec kGreaterThanLayerParams;
extern const MessageSpec kGreaterEqualLayerParams;
extern const MessageSpec kLogicalOrLayerParams;
extern const MessageSpec kLogicalXorLayerParams;
extern const MessageSpec kLogicalNotLayerParams;
extern const MessageSpec kLogicalAndLayerParams;
extern const MessageSpec kModBroadcastableLayerParams;
extern const MessageSpec kMinBroadcastableLayerParams;
extern const MessageSpec kMaxBroadcastableLayerParams;
extern const MessageSpec kAddBroadcastableLayerParams;
extern const MessageSpec kPowBroadcastableLayerParams;
extern const MessageSpec kDivideBroadcastableLayerParams;
extern const MessageSpec kFloorDivBroadcastableLayerParams;
extern const MessageSpec kMultiplyBroadcastableLayerParams;
extern const MessageSpec kSubtractBroadcastableLayerParams;
extern const MessageSpec kTileLayerParams;
extern const MessageSpec kStackLayerParams;
extern const MessageSpec kGatherLayerParams;
extern const MessageSpec kScatterLayerParams;
extern const MessageSpec kGatherNDLayerParams;
extern const MessageSpec kScatterNDLayerParams;
extern const MessageSpec kSoftmaxNDLayerParams;
extern const MessageSpec kGatherAlongAxisLayerParams;
extern const MessageSpec kScatterAlongAxisLayerParams;
extern const MessageSpec kReverseLayerParams;
extern const MessageSpec kReverseSeqLayerParams;
extern const MessageSpec kSplitNDLayerParams;
extern const MessageSpec kConcatNDLayerParams;
extern const MessageSpec kTransposeLayerParams;
extern const MessageSpec kSliceStaticLayerParams;
extern const MessageSpec kSliceDynamicLayerParams;
extern const MessageSpec kSlidingWindowsLayerParams;
extern const MessageSpec kTopKLayerParams;
extern const MessageSpec kArgMinLayerParams;
extern const MessageSpec kArgMaxLayerParams;
extern const MessageSpec kEmbeddingNDLayerParams;
extern const MessageSpec kBatchedMatMulLayerParams;
extern const MessageSpec kGetShapeLayerParams;
extern const MessageSpec kLoadConstantNDLayerParams;
extern const MessageSpec kFillLikeLayerParams;
extern const MessageSpec kFillStaticLayerParams;
extern const MessageSpec kFillDynamicLayerParams;
extern const MessageSpec kBroadcastToLikeLayerParams;
extern const MessageSpec kBroadcastToStaticLayerParams;
extern const MessageSpec kBroadcastToDynamicLayerParams;
extern const MessageSpec kSqueezeLayerParams;
extern const MessageSpec kExpandDimsLayerParams;
extern const MessageSpec kFlattenTo2DLayerParams;
extern const MessageSpec kReshapeLikeLayerParams;
extern const MessageSpec kReshapeStaticLayerParams;
extern const MessageSpec kReshapeDynamicLayerParams;
extern const MessageSpec kRankPreservingReshapeLayerParams;
extern const MessageSpec kConstantPaddingLayerParams;
extern const MessageSpec kRandomNormalLikeLayerParams;
extern const MessageSpec kRandomNormalStaticLayerParams;
extern const MessageSpec kRandomNormalDynamicLayerParams;
extern const MessageSpec kRandomUniformLikeLayerParams;
extern const MessageSpec kRandomUniformStaticLayerParams;
extern const MessageSpec kRandomUniformDynamicLayerParams;
extern const MessageSpec kRandomBernoulliLikeLayerParams;
extern const MessageSpec kRandomBernoulliStaticLayerParams;
extern const MessageSpec kRandomBernoulliDynamicLayerParams;
extern const MessageSpec kCategoricalDistributionLayerParams;
extern const MessageSpec kReduceL1LayerParams;
extern const MessageSpec kReduceL2LayerParams;
extern const MessageSpec kReduceMaxLayerParams;
extern const MessageSpec kReduceMinLayerParams;
extern const MessageSpec kReduceSumLayerParams;
extern const MessageSpec kReduceProdLayerParams;
extern const MessageSpec kReduceMeanLayerParams;
extern const MessageSpec kReduceLogSumLayerParams;
extern const MessageSpec kReduceSumSquareLayerParams;
extern const MessageSpec kReduceLogSumExpLayerParams;
extern const MessageSpec kWhereNonZeroLayerParams;
extern const MessageSpec kMatrixBandPartLayerParams;
extern const MessageSpec kLowerTriangularLayerParams;
extern const MessageSpec kUpperTriangularLayerParams;
extern const MessageSpec kWhereBroadcastableLayerParams;
extern const MessageSpec kLayerNormalizationLayerParams;
extern const MessageSpec kNonMaximumSuppressionLayerParams;
extern const MessageSpec kOneHotLayerParams;
extern const MessageSpec kCumSumLayerParams;
extern const MessageSpec kClampedReLULayerParams;
extern const MessageSpec kArgSortLayerParams;
extern const MessageSpec kPooling3DLayerParams;
extern const MessageSpec kGlobalPooling3DLayerParams;
extern const MessageSpec kSliceBySizeLayerParams;
extern const MessageSpec kConvolution3DLayerParams;
extern const MessageSpec kBayesianProbitRegressor;
extern const MessageSpec kBayesianProbitRegressorGaussian;
extern const MessageSpec kBayesianProbitRegressorFeatureWeight;
extern const MessageSpec kBayesianProbitRegressorFeatureValueWeight;
extern const MessageSpec kGLMClassifier;
extern const MessageSpec kGLMClassifierDoubleArray;
extern const MessageSpec kStringVector;
extern const MessageSpec kInt64Vector;
extern const MessageSpec kSupportVectorClassifier;
extern const MessageSpec kTreeEnsembleClassifier;
extern const MessageSpec kNeuralNetworkClassifier;
extern const MessageSpec kKNearestNeighborsClassifier;
extern const MessageSpec kNearestNeighborsIndex;
extern const MessageSpec kFloatVector;
extern const MessageSpec kLinearIndex;
extern const MessageSpec kSingleKdTreeIndex;
extern const MessageSpec kSquaredEuclideanDistance;
extern const MessageSpec kUniformWeighting;
extern const MessageSpec kInverseDistanceWeighting;
extern const MessageSpec kItemSimilarityRecommender;
extern const MessageSpec kItemSimilarityRecommenderSimilarItems;
extern const MessageSpec kItemSimilarityRecommenderConnectedItem;
extern const MessageSpec kMILSpecProgram;
extern const MessageSpec kMILSpecProgramFunctionsEntry;
extern const MessageSpec kMILSpecFunction;
extern const MessageSpec kMILSpecNamedValueType;
extern const MessageSpec kMILSpecValueType;
extern const MessageSpec kMILSpecTensorType;
extern const MessageSpec kMILSpecDimension;
extern const MessageSpec kMILSpecDimensionConstantDimension;
extern const MessageSpec kMILSpecDimensionUnknownDimension;
extern const MessageSpec kMILSpecTensorTypeAttributesEntry;
extern const MessageSpec kMILSpecValue;
extern const MessageSpec kMILSpecValueImmediateValue;
extern const MessageSpec kMILSpecTensorValue;
extern const MessageSpec kMILSpecTensorValueRepeatedFloats;
extern const MessageSpec kMILSpecTensorValueRepeatedInts;
extern const MessageSpec kMILSpecTensorValueRepeatedBools;
extern const MessageSpec kMILSpecTensorValueRepeatedStrings;
extern const MessageSpec kMILSpecTensorValueRepeatedLongInts;
extern const MessageSpec kMILSpecTensorValueRepeatedDoubles;
extern const MessageSpec kMILSpecTensorValueRepeatedBytes;
extern const MessageSpec kMILSpecTupleValue;
extern const MessageSpec kMILSpecListValue;
extern const MessageSpec kMILSpecDictionaryValue;
extern const MessageSpec kMILSpecDictionaryValueKeyValuePair;
extern const MessageSpec kMILSpecValueBlobFileValue;
extern const MessageSpec kMILSpecListType;
extern const MessageSpec kMILSpecTupleType;
extern const MessageSpec kMILSpecDictionaryType;
extern const MessageSpec kMILSpecStateType;
extern const MessageSpec kMILSpecFunctionBlockSpecializationsEntry;
extern const MessageSpec kMILSpecBlock;
extern const MessageSpec kMILSpecOperation;
extern const MessageSpec kMILSpecOperationInputsEntry;
extern const MessageSpec kMILSpecArgument;
extern const MessageSpec kMILSpecArgumentBinding;
extern const MessageSpec kMILSpecOperationAttributesEntry;
extern const MessageSpec kMILSpecBlockAttributesEntry;
extern const MessageSpec kMILSpecFunctionAttributesEntry;
extern const MessageSpec kMILSpecProgramAttributesEntry;
extern const MessageSpec kCustomModel;
extern const MessageSpec kCustomModelParametersEntry;
extern const MessageSpec kCustomModelCustomModelParamValue;
extern const MessageSpec kLinkedModel;
extern const MessageSpec kLinkedModelFile;
extern const MessageSpec kStringParameter;
extern const MessageSpec kClassConfidenceThresholding;
extern const MessageSpec kPrecisionRecallCurve;
extern const MessageSpec kOneHotEncoder;
extern const MessageSpec kImputer;
extern const MessageSpec kDoubleVector;
extern const MessageSpec kStringToDoubleMap;
extern const MessageSpec kStringToDoubleMapMapEntry;
extern const MessageSpec kInt64ToDoubleMap;
extern const MessageSpec kInt64ToDoubleMapMapEntry;
extern const MessageSpec kFeatureVectorizer;
extern const MessageSpec kFeatureVectorizerInputColumn;
extern const MessageSpec kDictVectorizer;
extern const MessageSpec kScaler;
extern const MessageSpec kCategoricalMapping;
extern const MessageSpec kStringToInt64Map;
extern const MessageSpec kStringToInt64MapMapEntry;
extern const MessageSpec kInt64ToStringMap;
extern const MessageSpec kInt64ToStringMapMapEntry;
extern const MessageSpec kNormalizer;
extern const MessageSpec kArrayFeatureExtractor;
extern const MessageSpec kNonMaximumSuppression;
extern const MessageSpec kNonMaximumSuppressionPickTop;
extern const MessageSpec kIdentity;
extern const MessageSpec kCoreMLModelsTextClassifier;
extern const MessageSpec kCoreMLModelsWordTagger;
extern const MessageSpec kCoreMLModelsVisionFeaturePrint;
extern const MessageSpec kCoreMLModelsVisionFeaturePrintScene;
extern const MessageSpec kCoreMLModelsVisionFeaturePrintObjects;
extern const MessageSpec kCoreMLModelsSoundAnalysisPreprocessing;
extern const MessageSpec kCoreMLModelsSoundAnalysisPreprocessingVggish;
extern const MessageSpec kCoreMLModelsGazetteer;
extern const MessageSpec kCoreMLModelsWordEmbedding;
extern const MessageSpec kCoreMLModelsAudioFeaturePrint;
extern const MessageSpec kCoreMLModelsAudioFeaturePrintSound;
extern const MessageSpec kSerializedModel;

constexpr FieldSpec kModelFields[] = {
    {1, "specificationVersion", kInt32},
    {2, "description", kMessage, kOptional, &kModelDescription},
    {10, "isUpdatable", kUint64},
    {200, "pipelineClassifier", kMessage, kOneOf, &kPipelineClassifier},
    {201, "pipelineRegressor", kMessage, kOneOf, &kPipelineRegressor},
    {202, "pipeline", kMessage, kOneOf, &kPipeline},
    {300, "glmRegressor", kMessage, kOneOf, &kGLMRegressor},
    {301, "supportVectorRegressor", kMessage, kOneOf, &kSupportVectorRegressor},
    {302, "treeEnsembleRegressor", kMessage, kOneOf, &kTreeEnsembleRegressor},
    {303, "neuralNetworkRegressor", kMessage, kOneOf, &kNeuralNetworkRegressor},
    {304, "bayesianProbitRegressor", kMessage, kOneOf, &kBayesianProbitRegressor},
    {400, "glmClassifier", kMessage, kOneOf, &kGLMClassifier},
    {401, "supportVectorClassifier", kMessage, kOneOf, &kSupportVectorClassifier},
    {402, "treeEnsembleClassifier", kMessage, kOneOf, &kTreeEnsembleClassifier},
    {403, "neuralNetworkClassifier", kMessage, kOneOf, &kNeuralNetworkClassifier},
    {404, "kNearestNeighborsClassifier", kMessage, kOneOf, &kKNearestNeighborsClassifier},
    {500, "neuralNetwork", kMessage, kOneOf, &kNeuralNetwork},
    {501, "itemSimilarityRecommender", kMessage, kOneOf, &kItemSimilarityRecommender},
    {502, "mlProgram", kMessage, kOneOf, &kMILSpecProgram},
    {555, "customModel", kMessage, kOneOf, &kCustomModel},
    {556, "linkedModel", kMessage, kOneOf, &kLinkedModel},
    {560, "classConfidenceThresholding", kMessage, kOneOf, &kClassConfidenceThresholding},
    {600, "oneHotEncoder", kMessage, kOneOf, &kOneHotEncoder},
    {601, "imputer", kMessage, kOneOf, &kImputer},
    {602, "featureVectorizer", kMessage, kOneOf, &kFeatureVectorizer},
    {603, "dictVectorizer", kMessage, kOneOf, &kDictVectorizer},
    {604, "scaler", kMessage, kOneOf, &kScaler},
    {606, "categoricalMapping", kMessage, kOneOf, &kCategoricalMapping},
    {607, "normalizer", kMessage, kOneOf, &kNormalizer},
    {609, "arrayFeatureExtractor", kMessage, kOneOf, &kArrayFeatureExtractor},
    {610, "nonMaximumSuppression", kMessage, kOneOf, &kNonMaximumSuppression},
    {900, "identity", kMessage, kOneOf, &kIdentity},
    {2000, "textClassifier", kMessage, kOneOf, &kCoreMLModelsTextClassifier},
    {2001, "wordTagger", kMessage, kOneOf, &kCoreMLModelsWordTagger},
    {2002, "visionFeaturePrint", kMessage, kOneOf, &kCoreMLModelsVisionFeaturePrint},
    {2003, "soundAnalysisPreprocessing", kMessage, kOneOf, &kCoreMLModelsSoundAnalysisPreprocessing},
    {2004, "gazetteer", kMessage, kOneOf, &kCoreMLModelsGazetteer},
    {2005, "wordEmbedding", kMessage, kOneOf, &kCoreMLModelsWordEmbedding},
    {2006, "audioFeaturePrint", kMessage, kOneOf, &kCoreMLModelsAudioFeaturePrint},
    {3000, "serializedModel", kMessage, kOneOf, &kSerializedModel},
};
const MessageSpec kModel = {"Model", kModelFields};
constexpr FieldSpec kModelDescriptionFields[] = {
    {1, "input", kMessage, kRepeated, &kFeatureDescription},
    {10, "output", kMessage, kRepeated, &kFeatureDescription},
    {11, "predictedFeatureName", kString},
    {12, "predictedProbabilitiesName", kString},
    {13, "state", kMessage, kRepeated, &kFeatureDescription},
    {20, "functions", kMessage, kRepeated, &kFunctionDescription},
    {21, "defaultFunctionName", kString},
    {50, "trainingInput", kMessage, kRepeated, &kFeatureDescription},
    {100, "metadata", kMessage, kOptional, &kMetadata},
};
const MessageSpec kModelDescription = {"ModelDescription", kModelDescriptionFields};
constexpr FieldSpec kFunctionDescriptionFields[] = {
    {1, "name", kString},
    {2, "input", kMessage, kRepeated, &kFeatureDescription},
    {3, "output", kMessage, kRepeated, &kFeatureDescription},
    {4, "predictedFeatureName", kString},
    {5, "predictedProbabilitiesName", kString},
    {6, "state", kMessage, kRepeated, &kFeatureDescription},
};
const MessageSpec kFunctionDescription = {"FunctionDescription", kFunctionDescriptionFields};
constexpr FieldSpec kFeatureDescriptionFields[] = {
    {1, "name", kString},
    {2, "shortDescription", kString},
    {3, "type", kMessage, kOptional, &kFeatureType},
};
const MessageSpec kFeatureDescription = {"FeatureDescription", kFeatureDescriptionFields};
constexpr FieldSpec kFeatureTypeFields[] = {
    {1, "int64Type", kMessage, kOneOf, &kInt64FeatureType},
    {2, "doubleType", kMessage, kOneOf, &kDoubleFeatureType},
    {3, "stringType", kMessage, kOneOf, &kStringFeatureType},
    {4, "imageType", kMessage, kOneOf, &kImageFeatureType},
    {5, "multiArrayType", kMessage, kOneOf, &kArrayFeatureType},
    {6, "dictionaryType", kMessage, kOneOf, &kDictionaryFeatureType},
    {7, "sequenceType", kMessage, kOneOf, &kSequenceFeatureType},
    {8, "stateType", kMessage, kOneOf, &kStateFeatureType},
    {1000, "isOptional", kUint64},
};
const MessageSpec kFeatureType = {"FeatureType", kFeatureTypeFields};
const MessageSpec kInt64FeatureType = {"Int64FeatureType"};
const MessageSpec kDoubleFeatureType = {"DoubleFeatureType"};
const MessageSpec kStringFeatureType = {"StringFeatureType"};
constexpr FieldSpec kImageFeatureTypeFields[] = {
    {1, "width", kInt64},
    {2, "height", kInt64},
    {3, "colorSpace", kInt32},
    {21, "enumeratedSizes", kMessage, kOneOf, &kImageFeatureTypeEnumeratedImageSizes},
    {31, "imageSizeRange", kMessage, kOneOf, &kImageFeatureTypeImageSizeRange},
};
const MessageSpec kImageFeatureType = {"ImageFeatureType", kImageFeatureTypeFields};
constexpr FieldSpec kImageFeatureTypeEnumeratedImageSizesFields[] = {
    {1, "sizes", kMessage, kRepeated, &kImageFeatureTypeImageSize},
};
const MessageSpec kImageFeatureTypeEnumeratedImageSizes = {"ImageFeatureType.EnumeratedImageSizes", kImageFeatureTypeEnumeratedImageSizesFields};
constexpr FieldSpec kImageFeatureTypeImageSizeFields[] = {
    {1, "width", kUint64},
    {2, "height", kUint64},
};
const MessageSpec kImageFeatureTypeImageSize = {"ImageFeatureType.ImageSize", kImageFeatureTypeImageSizeFields};
constexpr FieldSpec kImageFeatureTypeImageSizeRangeFields[] = {
    {1, "widthRange", kMessage, kOptional, &kSizeRange},
    {2, "heightRange", kMessage, kOptional, &kSizeRange},
};
const MessageSpec kImageFeatureTypeImageSizeRange = {"ImageFeatureType.ImageSizeRange", kImageFeatureTypeImageSizeRangeFields};
constexpr FieldSpec kSizeRangeFields[] = {
    {1, "lowerBound", kUint64},
    {2, "upperBound", kInt64},
};
const MessageSpec kSizeRange = {"SizeRange", kSizeRangeFields};
constexpr FieldSpec kArrayFeatureTypeFields[] = {
    {1, "shape", kInt64, kRepeated},
    {2, "dataType", kInt32},
    {21, "enumeratedShapes", kMessage, kOneOf, &kArrayFeatureTypeEnumeratedShapes},
    {31, "shapeRange", kMessage, kOneOf, &kArrayFeatureTypeShapeRange},
    {41, "intDefaultValue", kInt32},
    {51, "floatDefaultValue", kFloat},
    {61, "doubleDefaultValue", kDouble},
};
const MessageSpec kArrayFeatureType = {"ArrayFeatureType", kArrayFeatureTypeFields};
constexpr FieldSpec kArrayFeatureTypeEnumeratedShapesFields[] = {
    {1, "shapes", kMessage, kRepeated, &kArrayFeatureTypeShape},
};
const MessageSpec kArrayFeatureTypeEnumeratedShapes = {"ArrayFeatureType.EnumeratedShapes", kArrayFeatureTypeEnumeratedShapesFields};
constexpr FieldSpec kArrayFeatureTypeShapeFields[] = {
    {1, "shape", kInt64, kRepeated},
};
const MessageSpec kArrayFeatureTypeShape = {"ArrayFeatureType.Shape", kArrayFeatureTypeShapeFields};
constexpr FieldSpec kArrayFeatureTypeShapeRangeFields[] = {
    {1, "sizeRanges", kMessage, kRepeated, &kSizeRange},
};
const MessageSpec kArrayFeatureTypeShapeRange = {"ArrayFeatureType.ShapeRange", kArrayFeatureTypeShapeRangeFields};
constexpr FieldSpec kDictionaryFeatureTypeFields[] = {
    {1, "int64KeyType", kMessage, kOneOf, &kInt64FeatureType},
    {2, "stringKeyType", kMessage, kOneOf, &kStringFeatureType},
};
const MessageSpec kDictionaryFeatureType = {"DictionaryFeatureType", kDictionaryFeatureTypeFields};
constexpr FieldSpec kSequenceFeatureTypeFields[] = {
    {1, "int64Type", kMessage, kOneOf, &kInt64FeatureType},
    {3, "stringType", kMessage, kOneOf, &kStringFeatureType},
    {101, "sizeRange", kMessage, kOptional, &kSizeRange},
};
const MessageSpec kSequenceFeatureType = {"SequenceFeatureType", kSequenceFeatureTypeFields};
constexpr FieldSpec kStateFeatureTypeFields[] = {
    {1, "arrayType", kMessage, kOneOf, &kArrayFeatureType},
};
const MessageSpec kStateFeatureType = {"StateFeatureType", kStateFeatureTypeFields};
constexpr FieldSpec kMetadataFields[] = {
    {1, "shortDescription", kString},
    {2, "versionString", kString},
    {3, "author", kString},
    {4, "license", kString},
    {100, "userDefined", kMessage, kRepeated, &kMetadataUserDefinedEntry},
};
const MessageSpec kMetadata = {"Metadata", kMetadataFields};
constexpr FieldSpec kMetadataUserDefinedEntryFields[] = {
    {1, "key", kString},
    {2, "value", kString},
};
const MessageSpec kMetadataUserDefinedEntry = {"Metadata.UserDefinedEntry", kMetadataUserDefinedEntryFields};
constexpr FieldSpec kPipelineClassifierFields[] = {
    {1, "pipeline", kMessage, kOptional, &kPipeline},
};
const MessageSpec kPipelineClassifier = {"PipelineClassifier", kPipelineClassifierFields};
constexpr FieldSpec kPipelineFields[] = {
    {1, "models", kMessage, kRepeated, &kModel},
    {2, "names", kString, kRepeated},
};
const MessageSpec kPipeline = {"Pipeline", kPipelineFields};
constexpr FieldSpec kPipelineRegressorFields[] = {
    {1, "pipeline", kMessage, kOptional, &kPipeline},
};
const MessageSpec kPipelineRegressor = {"PipelineRegressor", kPipelineRegressorFields};
constexpr FieldSpec kGLMRegressorFields[] = {
    {1, "weights", kMessage, kRepeated, &kGLMRegressorDoubleArray},
    {2, "offset", kDouble, kRepeated | kPayload},
    {3, "postEvaluationTransform", kInt32},
};
const MessageSpec kGLMRegressor = {"GLMRegressor", kGLMRegressorFields};
constexpr FieldSpec kGLMRegressorDoubleArrayFields[] = {
    {1, "value", kDouble, kRepeated | kPayload},
};
const MessageSpec kGLMRegressorDoubleArray = {"GLMRegressor.DoubleArray", kGLMRegressorDoubleArrayFields};
constexpr FieldSpec kSupportVectorRegressorFields[] = {
    {1, "kernel", kMessage, kOptional, &kKernel},
    {2, "sparseSupportVectors", kMessage, kOneOf, &kSparseSupportVectors},
    {3, "denseSupportVectors", kMessage, kOneOf, &kDenseSupportVectors},
    {4, "coefficients", kMessage, kOptional, &kCoefficients},
    {5, "rho", kDouble},
};
const MessageSpec kSupportVectorRegressor = {"SupportVectorRegressor", kSupportVectorRegressorFields};
constexpr FieldSpec kKernelFields[] = {
    {1, "linearKernel", kMessage, kOneOf, &kLinearKernel},
    {2, "rbfKernel", kMessage, kOneOf, &kRBFKernel},
    {3, "polyKernel", kMessage, kOneOf, &kPolyKernel},
    {4, "sigmoidKernel", kMessage, kOneOf, &kSigmoidKernel},
};
const MessageSpec kKernel = {"Kernel", kKernelFields};
const MessageSpec kLinearKernel = {"LinearKernel"};
constexpr FieldSpec kRBFKernelFields[] = {
    {1, "gamma", kDouble},
};
const MessageSpec kRBFKernel = {"RBFKernel", kRBFKernelFields};
constexpr FieldSpec kPolyKernelFields[] = {
    {1, "degree", kInt32},
    {2, "c", kDouble},
    {3, "gamma", kDouble},
};
const MessageSpec kPolyKernel = {"PolyKernel", kPolyKernelFields};
constexpr FieldSpec kSigmoidKernelFields[] = {
    {1, "gamma", kDouble},
    {2, "c", kDouble},
};
const MessageSpec kSigmoidKernel = {"SigmoidKernel", kSigmoidKernelFields};
constexpr FieldSpec kSparseSupportVectorsFields[] = {
    {1, "vectors", kMessage, kRepeated, &kSparseVector},
};
const MessageSpec kSparseSupportVectors = {"SparseSupportVectors", kSparseSupportVectorsFields};
constexpr FieldSpec kSparseVectorFields[] = {
    {1, "nodes", kMessage, kRepeated, &kSparseNode},
};
const MessageSpec kSparseVector = {"SparseVector", kSparseVectorFields};
constexpr FieldSpec kSparseNodeFields[] = {
    {1, "index", kInt32},
    {2, "value", kDouble},
};
const MessageSpec kSparseNode = {"SparseNode", kSparseNodeFields};
constexpr FieldSpec kDenseSupportVectorsFields[] = {
    {1, "vectors", kMessage, kRepeated, &kDenseVector},
};
const MessageSpec kDenseSupportVectors = {"DenseSupportVectors", kDenseSupportVectorsFields};
constexpr FieldSpec kDenseVectorFields[] = {
    {1, "values", kDouble, kRepeated | kPayload},
};
const MessageSpec kDenseVector = {"DenseVector", kDenseVectorFields};
constexpr FieldSpec kCoefficientsFields[] = {
    {1, "alpha", kDouble, kRepeated | kPayload},
};
const MessageSpec kCoefficients = {"Coefficients", kCoefficientsFields};
constexpr FieldSpec kTreeEnsembleRegressorFields[] = {
    {1, "treeEnsemble", kMessage, kOptional, &kTreeEnsembleParameters},
    {2, "postEvaluationTransform", kInt32},
};
const MessageSpec kTreeEnsembleRegressor = {"TreeEnsembleRegressor", kTreeEnsembleRegressorFields};
constexpr FieldSpec kTreeEnsembleParametersFields[] = {
    {1, "nodes", kMessage, kRepeated, &kTreeEnsembleParametersTreeNode},
    {2, "numPredictionDimensions", kUint64},
    {3, "basePredictionValue", kDouble, kRepeated | kPayload},
};
const MessageSpec kTreeEnsembleParameters = {"TreeEnsembleParameters", kTreeEnsembleParametersFields};
constexpr FieldSpec kTreeEnsembleParametersTreeNodeFields[] = {
    {1, "treeId", kUint64},
    {2, "nodeId", kUint64},
    {3, "nodeBehavior", kInt32},
    {10, "branchFeatureIndex", kUint64},
    {11, "branchFeatureValue", kDouble},
    {12, "trueChildNodeId", kUint64},
    {13, "falseChildNodeId", kUint64},
    {14, "missingValueTracksTrueChild", kUint64},
    {20, "evaluationInfo", kMessage, kRepeated, &kTreeEnsembleParametersTreeNodeEvaluationInfo},
    {30, "relativeHitRate", kDouble},
};
const MessageSpec kTreeEnsembleParametersTreeNode = {"TreeEnsembleParameters.TreeNode", kTreeEnsembleParametersTreeNodeFields};
constexpr FieldSpec kTreeEnsembleParametersTreeNodeEvaluationInfoFields[] = {
    {1, "evaluationIndex", kUint64},
    {2, "evaluationValue", kDouble},
};
const MessageSpec kTreeEnsembleParametersTreeNodeEvaluationInfo = {"TreeEnsembleParameters.TreeNode.EvaluationInfo", kTreeEnsembleParametersTreeNodeEvaluationInfoFields};
constexpr FieldSpec kNeuralNetworkRegressorFields[] = {
    {1, "layers", kMessage, kRepeated, &kNeuralNetworkLayer},
    {2, "preprocessing", kMessage, kRepeated, &kNeuralNetworkPreprocessing},
    {5, "arrayInputShapeMapping", kInt32},
    {6, "imageInputShapeMapping", kInt32},
    {10, "updateParams", kMessage, kOptional, &kNetworkUpdateParameters},
};
const MessageSpec kNeuralNetworkRegressor = {"NeuralNetworkRegressor", kNeuralNetworkRegressorFields};
constexpr FieldSpec kNeuralNetworkLayerFields[] = {
    {1, "name", kString},
    {2, "input", kString, kRepeated},
    {3, "output", kString, kRepeated},
    {4, "inputTensor", kMessage, kRepeated, &kTensor},
    {5, "outputTensor", kMessage, kRepeated, &kTensor},
    {10, "isUpdatable", kUint64},
    {100, "convolution", kMessage, kOneOf, &kConvolutionLayerParams},
    {120, "pooling", kMessage, kOneOf, &kPoolingLayerParams},
    {130, "activation", kMessage, kOneOf, &kActivationParams},
    {140, "innerProduct", kMessage, kOneOf, &kInnerProductLayerParams},
    {150, "embedding", kMessage, kOneOf, &kEmbeddingLayerParams},
    {160, "batchnorm", kMessage, kOneOf, &kBatchnormLayerParams},
    {165, "mvn", kMessage, kOneOf, &kMeanVarianceNormalizeLayerParams},
    {170, "l2normalize", kMessage, kOneOf, &kL2NormalizeLayerParams},
    {175, "softmax", kMessage, kOneOf, &kSoftmaxLayerParams},
    {180, "lrn", kMessage, kOneOf, &kLRNLayerParams},
    {190, "crop", kMessage, kOneOf, &kCropLayerParams},
    {200, "padding", kMessage, kOneOf, &kPaddingLayerParams},
    {210, "upsample", kMessage, kOneOf, &kUpsampleLayerParams},
    {211, "resizeBilinear", kMessage, kOneOf, &kResizeBilinearLayerParams},
    {212, "cropResize", kMessage, kOneOf, &kCropResizeLayerParams},
    {220, "unary", kMessage, kOneOf, &kUnaryFunctionLayerParams},
    {230, "add", kMessage, kOneOf, &kAddLayerParams},
    {231, "multiply", kMessage, kOneOf, &kMultiplyLayerParams},
    {240, "average", kMessage, kOneOf, &kAverageLayerParams},
    {245, "scale", kMessage, kOneOf, &kScaleLayerParams},
    {250, "bias", kMessage, kOneOf, &kBiasLayerParams},
    {260, "max", kMessage, kOneOf, &kMaxLayerParams},
    {261, "min", kMessage, kOneOf, &kMinLayerParams},
    {270, "dot", kMessage, kOneOf, &kDotProductLayerParams},
    {280, "reduce", kMessage, kOneOf, &kReduceLayerParams},
    {290, "loadConstant", kMessage, kOneOf, &kLoadConstantLayerParams},
    {300, "reshape", kMessage, kOneOf, &kReshapeLayerParams},
    {301, "flatten", kMessage, kOneOf, &kFlattenLayerParams},
    {310, "permute", kMessage, kOneOf, &kPermuteLayerParams},
    {320, "concat", kMessage, kOneOf, &kConcatLayerParams},
    {330, "split", kMessage, kOneOf, &kSplitLayerParams},
    {340, "sequenceRepeat", kMessage, kOneOf, &kSequenceRepeatLayerParams},
    {345, "reorganizeData", kMessage, kOneOf, &kReorganizeDataLayerParams},
    {350, "slice", kMessage, kOneOf, &kSliceLayerParams},
    {400, "simpleRecurrent", kMessage, kOneOf, &kSimpleRecurrentLayerParams},
    {410, "gru", kMessage, kOneOf, &kGRULayerParams},
    {420, "uniDirectionalLSTM", kMessage, kOneOf, &kUniDirectionalLSTMLayerParams},
    {430, "biDirectionalLSTM", kMessage, kOneOf, &kBiDirectionalLSTMLayerParams},
    {500, "custom", kMessage, kOneOf, &kCustomLayerParams},
    {600, "copy", kMessage, kOneOf, &kCopyLayerParams},
    {605, "branch", kMessage, kOneOf, &kBranchLayerParams},
    {615, "loop", kMessage, kOneOf, &kLoopLayerParams},
    {620, "loopBreak", kMessage, kOneOf, &kLoopBreakLayerParams},
    {625, "loopContinue", kMessage, kOneOf, &kLoopContinueLayerParams},
    {635, "rangeStatic", kMessage, kOneOf, &kRangeStaticLayerParams},
    {640, "rangeDynamic", kMessage, kOneOf, &kRangeDynamicLayerParams},
    {660, "clip", kMessage, kOneOf, &kClipLayerParams},
    {665, "ceil", kMessage, kOneOf, &kCeilLayerParams},
    {670, "floor", kMessage, kOneOf, &kFloorLayerParams},
    {680, "sign", kMessage, kOneOf, &kSignLayerParams},
    {685, "round", kMessage, kOneOf, &kRoundLayerParams},
    {700, "exp2", kMessage, kOneOf, &kExp2LayerParams},
    {710, "sin", kMessage, kOneOf, &kSinLayerParams},
    {715, "cos", kMessage, kOneOf, &kCosLayerParams},
    {720, "tan", kMessage, kOneOf, &kTanLayerParams},
    {730, "asin", kMessage, kOneOf, &kAsinLayerParams},
    {735, "acos", kMessage, kOneOf, &kAcosLayerParams},
    {740, "atan", kMessage, kOneOf, &kAtanLayerParams},
    {750, "sinh", kMessage, kOneOf, &kSinhLayerParams},
    {755, "cosh", kMessage, kOneOf, &kCoshLayerParams},
    {760, "tanh", kMessage, kOneOf, &kTanhLayerParams},
    {770, "asinh", kMessage, kOneOf, &kAsinhLayerParams},
    {775, "acosh", kMessage, kOneOf, &kAcoshLayerParams},
    {780, "atanh", kMessage, kOneOf, &kAtanhLayerParams},
    {790, "erf", kMessage, kOneOf, &kErfLayerParams},
    {795, "gelu", kMessage, kOneOf, &kGeluLayerParams},
    {815, "equal", kMessage, kOneOf, &kEqualLayerParams},
    {820, "notEqual", kMessage, kOneOf, &kNotEqualLayerParams},
    {825, "lessThan", kMessage, kOneOf, &kLessThanLayerParams},
    {827, "lessEqual", kMessage, kOneOf, &kLessEqualLayerParams},
    {830, "greaterThan", kMessage, kOneOf, &kGreaterThanLayerParams},
    {832, "greaterEqual", kMessage, kOneOf, &kGreaterEqualLayerParams},
    {840, "logicalOr", kMessage, kOneOf, &kLogicalOrLayerParams},
    {845, "logicalXor", kMessage, kOneOf, &kLogicalXorLayerParams},
    {850, "logicalNot", kMessage, kOneOf, &kLogicalNotLayerParams},
    {855, "logicalAnd", kMessage, kOneOf, &kLogicalAndLayerParams},
    {865, "modBroadcastable", kMessage, kOneOf, &kModBroadcastableLayerParams},
    {870, "minBroadcastable", kMessage, kOneOf, &kMinBroadcastableLayerParams},
    {875, "maxBroadcastable", kMessage, kOneOf, &kMaxBroadcastableLayerParams},
    {880, "addBroadcastable", kMessage, kOneOf, &kAddBroadcastableLayerParams},
    {885, "powBroadcastable", kMessage, kOneOf, &kPowBroadcastableLayerParams},
    {890, "divideBroadcastable", kMessage, kOneOf, &kDivideBroadcastableLayerParams},
    {895, "floorDivBroadcastable", kMessage, kOneOf, &kFloorDivBroadcastableLayerParams},
    {900, "multiplyBroadcastable", kMessage, kOneOf, &kMultiplyBroadcastableLayerParams},
    {905, "subtractBroadcastable", kMessage, kOneOf, &kSubtractBroadcastableLayerParams},
    {920, "tile", kMessage, kOneOf, &kTileLayerParams},
    {925, "stack", kMessage, kOneOf, &kStackLayerParams},
    {930, "gather", kMessage, kOneOf, &kGatherLayerParams},
    {935, "scatter", kMessage, kOneOf, &kScatterLayerParams},
    {940, "gatherND", kMessage, kOneOf, &kGatherNDLayerParams},
    {945, "scatterND", kMessage, kOneOf, &kScatterNDLayerParams},
    {950, "softmaxND", kMessage, kOneOf, &kSoftmaxNDLayerParams},
    {952, "gatherAlongAxis", kMessage, kOneOf, &kGatherAlongAxisLayerParams},
    {954, "scatterAlongAxis", kMessage, kOneOf, &kScatterAlongAxisLayerParams},
    {960, "reverse", kMessage, kOneOf, &kReverseLayerParams},
    {965, "reverseSeq", kMessage, kOneOf, &kReverseSeqLayerParams},
    {975, "splitND", kMessage, kOneOf, &kSplitNDLayerParams},
    {980, "concatND", kMessage, kOneOf, &kConcatNDLayerParams},
    {985, "transpose", kMessage, kOneOf, &kTransposeLayerParams},
    {995, "sliceStatic", kMessage, kOneOf, &kSliceStaticLayerParams},
    {1000, "sliceDynamic", kMessage, kOneOf, &kSliceDynamicLayerParams},
    {1005, "slidingWindows", kMessage, kOneOf, &kSlidingWindowsLayerParams},
    {1015, "topK", kMessage, kOneOf, &kTopKLayerParams},
    {1020, "argMin", kMessage, kOneOf, &kArgMinLayerParams},
    {1025, "argMax", kMessage, kOneOf, &kArgMaxLayerParams},
    {1040, "embeddingND", kMessage, kOneOf, &kEmbeddingNDLayerParams},
    {1045, "batchedMatmul", kMessage, kOneOf, &kBatchedMatMulLayerParams},
    {1065, "getShape", kMessage, kOneOf, &kGetShapeLayerParams},
    {1070, "loadConstantND", kMessage, kOneOf, &kLoadConstantNDLayerParams},
    {1080, "fillLike", kMessage, kOneOf, &kFillLikeLayerParams},
    {1085, "fillStatic", kMessage, kOneOf, &kFillStaticLayerParams},
    {1090, "fillDynamic", kMessage, kOneOf, &kFillDynamicLayerParams},
    {1100, "broadcastToLike", kMessage, kOneOf, &kBroadcastToLikeLayerParams},
    {1105, "broadcastToStatic", kMessage, kOneOf, &kBroadcastToStaticLayerParams},
    {1110, "broadcastToDynamic", kMessage, kOneOf, &kBroadcastToDynamicLayerParams},
    {1120, "squeeze", kMessage, kOneOf, &kSqueezeLayerParams},
    {1125, "expandDims", kMessage, kOneOf, &kExpandDimsLayerParams},
    {1130, "flattenTo2D", kMessage, kOneOf, &kFlattenTo2DLayerParams},
    {1135, "reshapeLike", kMessage, kOneOf, &kReshapeLikeLayerParams},
    {1140, "reshapeStatic", kMessage, kOneOf, &kReshapeStaticLayerParams},
    {1145, "reshapeDynamic", kMessage, kOneOf, &kReshapeDynamicLayerParams},
    {1150, "rankPreservingReshape", kMessage, kOneOf, &kRankPreservingReshapeLayerParams},
    {1155, "constantPad", kMessage, kOneOf, &kConstantPaddingLayerParams},
    {1170, "randomNormalLike", kMessage, kOneOf, &kRandomNormalLikeLayerParams},
    {1175, "randomNormalStatic", kMessage, kOneOf, &kRandomNormalStaticLayerParams},
    {1180, "randomNormalDynamic", kMessage, kOneOf, &kRandomNormalDynamicLayerParams},
    {1190, "randomUniformLike", kMessage, kOneOf, &kRandomUniformLikeLayerParams},
    {1195, "randomUniformStatic", kMessage, kOneOf, &kRandomUniformStaticLayerParams},
    {1200, "randomUniformDynamic", kMessage, kOneOf, &kRandomUniformDynamicLayerParams},
    {1210, "randomBernoulliLike", kMessage, kOneOf, &kRandomBernoulliLikeLayerParams},
    {1215, "randomBernoulliStatic", kMessage, kOneOf, &kRandomBernoulliStaticLayerParams},
    {1220, "randomBernoulliDynamic", kMessage, kOneOf, &kRandomBernoulliDynamicLayerParams},
    {1230, "categoricalDistribution", kMessage, kOneOf, &kCategoricalDistributionLayerParams},
    {1250, "reduceL1", kMessage, kOneOf, &kReduceL1LayerParams},
    {1255, "reduceL2", kMessage, kOneOf, &kReduceL2LayerParams},
    {1260, "reduceMax", kMessage, kOneOf, &kReduceMaxLayerParams},
    {1265, "reduceMin", kMessage, kOneOf, &kReduceMinLayerParams},
    {1270, "reduceSum", kMessage, kOneOf, &kReduceSumLayerParams},
    {1275, "reduceProd", kMessage, kOneOf, &kReduceProdLayerParams},
    {1280, "reduceMean", kMessage, kOneOf, &kReduceMeanLayerParams},
    {1285, "reduceLogSum", kMessage, kOneOf, &kReduceLogSumLayerParams},
    {1290, "reduceSumSquare", kMessage, kOneOf, &kReduceSumSquareLayerParams},
    {1295, "reduceLogSumExp", kMessage, kOneOf, &kReduceLogSumExpLayerParams},
    {1313, "whereNonZero", kMessage, kOneOf, &kWhereNonZeroLayerParams},
    {1315, "matrixBandPart", kMessage, kOneOf, &kMatrixBandPartLayerParams},
    {1320, "lowerTriangular", kMessage, kOneOf, &kLowerTriangularLayerParams},
    {1325, "upperTriangular", kMessage, kOneOf, &kUpperTriangularLayerParams},
    {1330, "whereBroadcastable", kMessage, kOneOf, &kWhereBroadcastableLayerParams},
    {1350, "layerNormalization", kMessage, kOneOf, &kLayerNormalizationLayerParams},
    {1400, "NonMaximumSuppression", kMessage, kOneOf, &kNonMaximumSuppressionLayerParams},
    {1450, "oneHot", kMessage, kOneOf, &kOneHotLayerParams},
    {1455, "cumSum", kMessage, kOneOf, &kCumSumLayerParams},
    {1460, "clampedReLU", kMessage, kOneOf, &kClampedReLULayerParams},
    {1461, "argSort", kMessage, kOneOf, &kArgSortLayerParams},
    {1465, "pooling3d", kMessage, kOneOf, &kPooling3DLayerParams},
    {1466, "globalPooling3d", kMessage, kOneOf, &kGlobalPooling3DLayerParams},
    {1470, "sliceBySize", kMessage, kOneOf, &kSliceBySizeLayerParams},
    {1471, "convolution3d", kMessage, kOneOf, &kConvolution3DLayerParams},
};
const MessageSpec kNeuralNetworkLayer = {"NeuralNetworkLayer", kNeuralNetworkLayerFields};
constexpr FieldSpec kTensorFields[] = {
    {1, "rank", kUint64},
    {2, "dimValue", kInt64, kRepeated},
};
const MessageSpec kTensor = {"Tensor", kTensorFields};
constexpr FieldSpec kConvolutionLayerParamsFields[] = {
    {1, "outputChannels", kUint64},
    {2, "kernelChannels", kUint64},
    {10, "nGroups", kUint64},
    {20, "kernelSize", kUint64, kRepeated},
    {30, "stride", kUint64, kRepeated},
    {40, "dilationFactor", kUint64, kRepeated},
    {50, "valid", kMessage, kOneOf, &kValidPadding},
    {51, "same", kMessage, kOneOf, &kSamePadding},
    {60, "isDeconvolution", kUint64},
    {70, "hasBias", kUint64},
    {90, "weights", kMessage, kOptional, &kWeightParams},
    {91, "bias", kMessage, kOptional, &kWeightParams},
    {100, "outputShape", kUint64, kRepeated},
};
const MessageSpec kConvolutionLayerParams = {"ConvolutionLayerParams", kConvolutionLayerParamsFields};
constexpr FieldSpec kValidPaddingFields[] = {
    {1, "paddingAmounts", kMessage, kOptional, &kBorderAmounts},
};
const MessageSpec kValidPadding = {"ValidPadding", kValidPaddingFields};
constexpr FieldSpec kBorderAmountsFields[] = {
    {10, "borderAmounts", kMessage, kRepeated, &kBorderAmountsEdgeSizes},
};
const MessageSpec kBorderAmounts = {"BorderAmounts", kBorderAmountsFields};
constexpr FieldSpec kBorderAmountsEdgeSizesFields[] = {
    {1, "startEdgeSize", kUint64},
    {2, "endEdgeSize", kUint64},
};
const MessageSpec kBorderAmountsEdgeSizes = {"BorderAmounts.EdgeSizes", kBorderAmountsEdgeSizesFields};
constexpr FieldSpec kSamePaddingFields[] = {
    {1, "asymmetryMode", kInt32},
};
const MessageSpec kSamePadding = {"SamePadding", kSamePaddingFields};
constexpr FieldSpec kWeightParamsFields[] = {
    {1, "floatValue", kFloat, kRepeated | kPayload},
    {2, "float16Value", kBytes, kPayload},
    {30, "rawValue", kBytes, kPayload},
    {31, "int8RawValue", kBytes, kPayload},
    {40, "quantization", kMessage, kOptional, &kQuantizationParams},
    {50, "isUpdatable", kUint64},
};
const MessageSpec kWeightParams = {"WeightParams", kWeightParamsFields};
constexpr FieldSpec kQuantizationParamsFields[] = {
    {1, "numberOfBits", kUint64},
    {101, "linearQuantization", kMessage, kOneOf, &kLinearQuantizationParams},
    {102, "lookupTableQuantization", kMessage, kOneOf, &kLookUpTableQuantizationParams},
};
const MessageSpec kQuantizationParams = {"QuantizationParams", kQuantizationParamsFields};
constexpr FieldSpec kLinearQuantizationParamsFields[] = {
    {1, "scale", kFloat, kRepeated | kPayload},
    {2, "bias", kFloat, kRepeated | kPayload},
};
const MessageSpec kLinearQuantizationParams = {"LinearQuantizationParams", kLinearQuantizationParamsFields};
constexpr FieldSpec kLookUpTableQuantizationParamsFields[] = {
    {1, "floatValue", kFloat, kRepeated | kPayload},
};
const MessageSpec kLookUpTableQuantizationParams = {"LookUpTableQuantizationParams", kLookUpTableQuantizationParamsFields};
constexpr FieldSpec kPoolingLayerParamsFields[] = {
    {1, "type", kInt32},
    {10, "kernelSize", kUint64, kRepeated},
    {20, "stride", kUint64, kRepeated},
    {30, "valid", kMessage, kOneOf, &kValidPadding},
    {31, "same", kMessage, kOneOf, &kSamePadding},
    {32, "includeLastPixel", kMessage, kOneOf, &kPoolingLayerParamsValidCompletePadding},
    {50, "avgPoolExcludePadding", kUint64},
    {60, "globalPooling", kUint64},
};
const MessageSpec kPoolingLayerParams = {"PoolingLayerParams", kPoolingLayerParamsFields};
constexpr FieldSpec kPoolingLayerParamsValidCompletePaddingFields[] = {
    {10, "paddingAmounts", kUint64, kRepeated},
};
const MessageSpec kPoolingLayerParamsValidCompletePadding = {"PoolingLayerParams.ValidCompletePadding", kPoolingLayerParamsValidCompletePaddingFields};
constexpr FieldSpec kActivationParamsFields[] = {
    {5, "linear", kMessage, kOneOf, &kActivationLinear},
    {10, "ReLU", kMessage, kOneOf, &kActivationReLU},
    {15, "leakyReLU", kMessage, kOneOf, &kActivationLeakyReLU},
    {20, "thresholdedReLU", kMessage, kOneOf, &kActivationThresholdedReLU},
    {25, "PReLU", kMessage, kOneOf, &kActivationPReLU},
    {30, "tanh", kMessage, kOneOf, &kActivationTanh},
    {31, "scaledTanh", kMessage, kOneOf, &kActivationScaledTanh},
    {40, "sigmoid", kMessage, kOneOf, &kActivationSigmoid},
    {41, "sigmoidHard", kMessage, kOneOf, &kActivationSigmoidHard},
    {50, "ELU", kMessage, kOneOf, &kActivationELU},
    {60, "softsign", kMessage, kOneOf, &kActivationSoftsign},
    {70, "softplus", kMessage, kOneOf, &kActivationSoftplus},
    {71, "parametricSoftplus", kMessage, kOneOf, &kActivationParametricSoftplus},
};
const MessageSpec kActivationParams = {"ActivationParams", kActivationParamsFields};
constexpr FieldSpec kActivationLinearFields[] = {
    {1, "alpha", kFloat},
    {2, "beta", kFloat},
};
const MessageSpec kActivationLinear = {"ActivationLinear", kActivationLinearFields};
const MessageSpec kActivationReLU = {"ActivationReLU"};
constexpr FieldSpec kActivationLeakyReLUFields[] = {
    {1, "alpha", kFloat},
};
const MessageSpec kActivationLeakyReLU = {"ActivationLeakyReLU", kActivationLeakyReLUFields};
constexpr FieldSpec kActivationThresholdedReLUFields[] = {
    {1, "alpha", kFloat},
};
const MessageSpec kActivationThresholdedReLU = {"ActivationThresholdedReLU", kActivationThresholdedReLUFields};
constexpr FieldSpec kActivationPReLUFields[] = {
    {1, "alpha", kMessage, kOptional, &kWeightParams},
};
const MessageSpec kActivationPReLU = {"ActivationPReLU", kActivationPReLUFields};
const MessageSpec kActivationTanh = {"ActivationTanh"};
constexpr FieldSpec kActivationScaledTanhFields[] = {
    {1, "alpha", kFloat},
    {2, "beta", kFloat},
};
const MessageSpec kActivationScaledTanh = {"ActivationScaledTanh", kActivationScaledTanhFields};
const MessageSpec kActivationSigmoid = {"ActivationSigmoid"};
constexpr FieldSpec kActivationSigmoidHardFields[] = {
    {1, "alpha", kFloat},
    {2, "beta", kFloat},
};
const MessageSpec kActivationSigmoidHard = {"ActivationSigmoidHard", kActivationSigmoidHardFields};
constexpr FieldSpec kActivationELUFields[] = {
    {1, "alpha", kFloat},
};
const MessageSpec kActivationELU = {"ActivationELU", kActivationELUFields};
const MessageSpec kActivationSoftsign = {"ActivationSoftsign"};
const MessageSpec kActivationSoftplus = {"ActivationSoftplus"};
constexpr FieldSpec kActivationParametricSoftplusFields[] = {
    {1, "alpha", kMessage, kOptional, &kWeightParams},
    {2, "beta", kMessage, kOptional, &kWeightParams},
};
const MessageSpec kActivationParametricSoftplus = {"ActivationParametricSoftplus", kActivationParametricSoftplusFields};
constexpr FieldSpec kInnerProductLayerParamsFields[] = {
    {1, "inputChannels", kUint64},
    {2, "outputChannels", kUint64},
    {10, "hasBias", kUint64},
    {20, "weights", kMessage, kOptional, &kWeightParams},
    {21, "bias", kMessage, kOptional, &kWeightParams},
    {22, "int8DynamicQuantize", kUint64},
};
const MessageSpec kInnerProductLayerParams = {"InnerProductLayerParams", kInnerProductLayerParamsFields};
constexpr FieldSpec kEmbeddingLayerParamsFields[] = {
    {1, "inputDim", kUint64},
    {2, "outputChannels", kUint64},
    {10, "hasBias", kUint64},
    {20, "weights", kMessage, kOptional, &kWeightParams},
    {21, "bias", kMessage, kOptional, &kWeightParams},
};
const MessageSpec kEmbeddingLayerParams = {"EmbeddingLayerParams", kEmbeddingLayerParamsFields};
constexpr FieldSpec kBatchnormLayerParamsFields[] = {
    {1, "channels", kUint64},
    {5, "computeMeanVar", kUint64},
    {6, "instanceNormalization", kUint64},
    {10, "epsilon", kFloat},
    {15, "gamma", kMessage, kOptional, &kWeightParams},
    {16, "beta", kMessage, kOptional, &kWeightParams},
    {17, "mean", kMessage, kOptional, &kWeightParams},
    {18, "variance", kMessage, kOptional, &kWeightParams},
};
const MessageSpec kBatchnormLayerParams = {"BatchnormLayerParams", kBatchnormLayerParamsFields};
constexpr FieldSpec kMeanVarianceNormalizeLayerParamsFields[] = {
    {1, "acrossChannels", kUint64},
    {2, "normalizeVariance", kUint64},
    {3, "epsilon", kFloat},
};
const MessageSpec kMeanVarianceNormalizeLayerParams = {"MeanVarianceNormalizeLayerParams", kMeanVarianceNormalizeLayerParamsFields};
constexpr FieldSpec kL2NormalizeLayerParamsFields[] = {
    {1, "epsilon", kFloat},
};
const MessageSpec kL2NormalizeLayerParams = {"L2NormalizeLayerParams", kL2NormalizeLayerParamsFields};
const MessageSpec kSoftmaxLayerParams = {"SoftmaxLayerParams"};
constexpr FieldSpec kLRNLayerParamsFields[] = {
    {1, "alpha", kFloat},
    {2, "beta", kFloat},
    {3, "localSize", kUint64},
    {4, "k", kFloat},
};
const MessageSpec kLRNLayerParams = {"LRNLayerParams", kLRNLayerParamsFields};
constexpr FieldSpec kCropLayerParamsFields[] = {
    {1, "cropAmounts", kMessage, kOptional, &kBorderAmounts},
    {5, "offset", kUint64, kRepeated},
};
const MessageSpec kCropLayerParams = {"CropLayerParams", kCropLayerParamsFields};
constexpr FieldSpec kPaddingLayerParamsFields[] = {
    {1, "constant", kMessage, kOneOf, &kPaddingLayerParamsPaddingConstant},
    {2, "reflection", kMessage, kOneOf, &kPaddingLayerParamsPaddingReflection},
    {3, "replication", kMessage, kOneOf, &kPaddingLayerParamsPaddingReplication},
    {10, "paddingAmounts", kMessage, kOptional, &kBorderAmounts},
};
const MessageSpec kPaddingLayerParams = {"PaddingLayerParams", kPaddingLayerParamsFields};
constexpr FieldSpec kPaddingLayerParamsPaddingConstantFields[] = {
    {1, "value", kFloat},
};
const MessageSpec kPaddingLayerParamsPaddingConstant = {"PaddingLayerParams.PaddingConstant", kPaddingLayerParamsPaddingConstantFields};
const MessageSpec kPaddingLayerParamsPaddingReflection = {"PaddingLayerParams.PaddingReflection"};
const MessageSpec kPaddingLayerParamsPaddingReplication = {"PaddingLayerParams.PaddingReplication"};
constexpr FieldSpec kUpsampleLayerParamsFields[] = {
    {1, "scalingFactor", kUint64, kRepeated},
    {5, "mode", kInt32},
    {6, "linearUpsampleMode", kInt32},
    {7, "fractionalScalingFactor", kFloat, kRepeated | kPayload},
};
const MessageSpec kUpsampleLayerParams = {"UpsampleLayerParams", kUpsampleLayerParamsFields};
constexpr FieldSpec kResizeBilinearLayerParamsFields[] = {
    {1, "targetSize", kUint64, kRepeated},
    {2, "mode", kMessage, kOptional, &kSamplingMode},
};
const MessageSpec kResizeBilinearLayerParams = {"ResizeBilinearLayerParams", kResizeBilinearLayerParamsFields};
constexpr FieldSpec kSamplingModeFields[] = {
    {1, "samplingMethod", kInt32},
};
const MessageSpec kSamplingMode = {"SamplingMode", kSamplingModeFields};
constexpr FieldSpec kCropResizeLayerParamsFields[] = {
    {1, "targetSize", kUint64, kRepeated},
    {2, "normalizedCoordinates", kUint64},
    {3, "mode", kMessage, kOptional, &kSamplingMode},
    {4, "boxIndicesMode", kMessage, kOptional, &kBoxCoordinatesMode},
    {5, "spatialScale", kFloat},
};
const MessageSpec kCropResizeLayerParams = {"CropResizeLayerParams", kCropResizeLayerParamsFields};
constexpr FieldSpec kBoxCoordinatesModeFields[] = {
    {1, "boxMode", kInt32},
};
const MessageSpec kBoxCoordinatesMode = {"BoxCoordinatesMode", kBoxCoordinatesModeFields};
constexpr FieldSpec kUnaryFunctionLayerParamsFields[] = {
    {1, "type", kInt32},
    {2, "alpha", kFloat},
    {3, "epsilon", kFloat},
    {4, "shift", kFloat},
    {5, "scale", kFloat},
};
const MessageSpec kUnaryFunctionLayerParams = {"UnaryFunctionLayerParams", kUnaryFunctionLayerParamsFields};
constexpr FieldSpec kAddLayerParamsFields[] = {
    {1, "alpha", kFloat},
};
const MessageSpec kAddLayerParams = {"AddLayerParams", kAddLayerParamsFields};
constexpr FieldSpec kMultiplyLayerParamsFields[] = {
    {1, "alpha", kFloat},
};
const MessageSpec kMultiplyLayerParams = {"MultiplyLayerParams", kMultiplyLayerParamsFields};
const MessageSpec kAverageLayerParams = {"AverageLayerParams"};
constexpr FieldSpec kScaleLayerParamsFields[] = {
    {1, "shapeScale", kUint64, kRepeated},
    {2, "scale", kMessage, kOptional, &kWeightParams},
    {3, "hasBias", kUint64},
    {4, "shapeBias", kUint64, kRepeated},
    {5, "bias", kMessage, kOptional, &kWeightParams},
};
const MessageSpec kScaleLayerParams = {"ScaleLayerParams", kScaleLayerParamsFields};
constexpr FieldSpec kBiasLayerParamsFields[] = {
    {1, "shape", kUint64, kRepeated},
    {2, "bias", kMessage, kOptional, &kWeightParams},
};
const MessageSpec kBiasLayerParams = {"BiasLayerParams", kBiasLayerParamsFields};
const MessageSpec kMaxLayerParams = {"MaxLayerParams"};
const MessageSpec kMinLayerParams = {"MinLayerParams"};
constexpr FieldSpec kDotProductLayerParamsFields[] = {
    {1, "cosineSimilarity", kUint64},
};
const MessageSpec kDotProductLayerParams = {"DotProductLayerParams", kDotProductLayerParamsFields};
constexpr FieldSpec kReduceLayerParamsFields[] = {
    {1, "mode", kInt32},
    {2, "epsilon", kFloat},
    {3, "axis", kInt32},
};
const MessageSpec kReduceLayerParams = {"ReduceLayerParams", kReduceLayerParamsFields};
constexpr FieldSpec kLoadConstantLayerParamsFields[] = {
    {1, "shape", kUint64, kRepeated},
    {2, "data", kMessage, kOptional, &kWeightParams},
};
const MessageSpec kLoadConstantLayerParams = {"LoadConstantLayerParams", kLoadConstantLayerParamsFields};
constexpr FieldSpec kReshapeLayerParamsFields[] = {
    {1, "targetShape", kInt64, kRepeated},
    {2, "mode", kInt32},
};
const MessageSpec kReshapeLayerParams = {"ReshapeLayerParams", kReshapeLayerParamsFields};
constexpr FieldSpec kFlattenLayerParamsFields[] = {
    {1, "mode", kInt32},
};
const MessageSpec kFlattenLayerParams = {"FlattenLayerParams", kFlattenLayerParamsFields};
constexpr FieldSpec kPermuteLayerParamsFields[] = {
    {1, "axis", kUint64, kRepeated},
};
const MessageSpec kPermuteLayerParams = {"PermuteLayerParams", kPermuteLayerParamsFields};
constexpr FieldSpec kConcatLayerParamsFields[] = {
    {100, "sequenceConcat", kUint64},
};
const MessageSpec kConcatLayerParams = {"ConcatLayerParams", kConcatLayerParamsFields};
constexpr FieldSpec kSplitLayerParamsFields[] = {
    {1, "nOutputs", kUint64},
};
const MessageSpec kSplitLayerParams = {"SplitLayerParams", kSplitLayerParamsFields};
constexpr FieldSpec kSequenceRepeatLayerParamsFields[] = {
    {1, "nRepetitions", kUint64},
};
const MessageSpec kSequenceRepeatLayerParams = {"SequenceRepeatLayerParams", kSequenceRepeatLayerParamsFields};
constexpr FieldSpec kReorganizeDataLayerParamsFields[] = {
    {1, "mode", kInt32},
    {2, "blockSize", kUint64},
};
const MessageSpec kReorganizeDataLayerParams = {"ReorganizeDataLayerParams", kReorganizeDataLayerParamsFields};
constexpr FieldSpec kSliceLayerParamsFields[] = {
    {1, "startIndex", kInt64},
    {2, "endIndex", kInt64},
    {3, "stride", kUint64},
    {4, "axis", kInt32},
};
const MessageSpec kSliceLayerParams = {"SliceLayerParams", kSliceLayerParamsFields};
constexpr FieldSpec kSimpleRecurrentLayerParamsFields[] = {
    {1, "inputVectorSize", kUint64},
    {2, "outputVectorSize", kUint64},
    {10, "activation", kMessage, kOptional, &kActivationParams},
    {15, "sequenceOutput", kUint64},
    {20, "hasBiasVector", kUint64},
    {30, "weightMatrix", kMessage, kOptional, &kWeightParams},
    {31, "recursionMatrix", kMessage, kOptional, &kWeightParams},
    {32, "biasVector", kMessage, kOptional, &kWeightParams},
    {100, "reverseInput", kUint64},
};
const MessageSpec kSimpleRecurrentLayerParams = {"SimpleRecurrentLayerParams", kSimpleRecurrentLayerParamsFields};
constexpr FieldSpec kGRULayerParamsFields[] = {
    {1, "inputVectorSize", kUint64},
    {2, "outputVectorSize", kUint64},
    {10, "activations", kMessage, kRepeated, &kActivationParams},
    {15, "sequenceOutput", kUint64},
    {20, "hasBiasVectors", kUint64},
    {30, "updateGateWeightMatrix", kMessage, kOptional, &kWeightParams},
    {31, "resetGateWeightMatrix", kMessage, kOptional, &kWeightParams},
    {32, "outputGateWeightMatrix", kMessage, kOptional, &kWeightParams},
    {50, "updateGateRecursionMatrix", kMessage, kOptional, &kWeightParams},
    {51, "resetGateRecursionMatrix", kMessage, kOptional, &kWeightParams},
    {52, "outputGateRecursionMatrix", kMessage, kOptional, &kWeightParams},
    {70, "updateGateBiasVector", kMessage, kOptional, &kWeightParams},
    {71, "resetGateBiasVector", kMessage, kOptional, &kWeightParams},
    {72, "outputGateBiasVector", kMessage, kOptional, &kWeightParams},
    {100, "reverseInput", kUint64},
};
const MessageSpec kGRULayerParams = {"GRULayerParams", kGRULayerParamsFields};
constexpr FieldSpec kUniDirectionalLSTMLayerParamsFields[] = {
    {1, "inputVectorSize", kUint64},
    {2, "outputVectorSize", kUint64},
    {10, "activations", kMessage, kRepeated, &kActivationParams},
    {15, "params", kMessage, kOptional, &kLSTMParams},
    {20, "weightParams", kMessage, kOptional, &kLSTMWeightParams},
    {100, "reverseInput", kUint64},
};
const MessageSpec kUniDirectionalLSTMLayerParams = {"UniDirectionalLSTMLayerParams", kUniDirectionalLSTMLayerParamsFields};
constexpr FieldSpec kLSTMParamsFields[] = {
    {10, "sequenceOutput", kUint64},
    {20, "hasBiasVectors", kUint64},
    {30, "forgetBias", kUint64},
    {40, "hasPeepholeVectors", kUint64},
    {50, "coupledInputAndForgetGate", kUint64},
    {60, "cellClipThreshold", kFloat},
};
const MessageSpec kLSTMParams = {"LSTMParams", kLSTMParamsFields};
constexpr FieldSpec kLSTMWeightParamsFields[] = {
    {1, "inputGateWeightMatrix", kMessage, kOptional, &kWeightParams},
    {2, "forgetGateWeightMatrix", kMessage, kOptional, &kWeightParams},
    {3, "blockInputWeightMatrix", kMessage, kOptional, &kWeightParams},
    {4, "outputGateWeightMatrix", kMessage, kOptional, &kWeightParams},
    {20, "inputGateRecursionMatrix", kMessage, kOptional, &kWeightParams},
    {21, "forgetGateRecursionMatrix", kMessage, kOptional, &kWeightParams},
    {22, "blockInputRecursionMatrix", kMessage, kOptional, &kWeightParams},
    {23, "outputGateRecursionMatrix", kMessage, kOptional, &kWeightParams},
    {40, "inputGateBiasVector", kMessage, kOptional, &kWeightParams},
    {41, "forgetGateBiasVector", kMessage, kOptional, &kWeightParams},
    {42, "blockInputBiasVector", kMessage, kOptional, &kWeightParams},
    {43, "outputGateBiasVector", kMessage, kOptional, &kWeightParams},
    {60, "inputGatePeepholeVector", kMessage, kOptional, &kWeightParams},
    {61, "forgetGatePeepholeVector", kMessage, kOptional, &kWeightParams},
    {62, "outputGatePeepholeVector", kMessage, kOptional, &kWeightParams},
};
const MessageSpec kLSTMWeightParams = {"LSTMWeightParams", kLSTMWeightParamsFields};
constexpr FieldSpec kBiDirectionalLSTMLayerParamsFields[] = {
    {1, "inputVectorSize", kUint64},
    {2, "outputVectorSize", kUint64},
    {10, "activationsForwardLSTM", kMessage, kRepeated, &kActivationParams},
    {11, "activationsBackwardLSTM", kMessage, kRepeated, &kActivationParams},
    {15, "params", kMessage, kOptional, &kLSTMParams},
    {20, "weightParams", kMessage, kRepeated, &kLSTMWeightParams},
};
const MessageSpec kBiDirectionalLSTMLayerParams = {"BiDirectionalLSTMLayerParams", kBiDirectionalLSTMLayerParamsFields};
constexpr FieldSpec kCustomLayerParamsFields[] = {
    {10, "className", kString},
    {20, "weights", kMessage, kRepeated, &kWeightParams},
    {30, "parameters", kMessage, kRepeated, &kCustomLayerParamsParametersEntry},
    {40, "description", kString},
};
const MessageSpec kCustomLayerParams = {"CustomLayerParams", kCustomLayerParamsFields};
constexpr FieldSpec kCustomLayerParamsParametersEntryFields[] = {
    {1, "key", kString},
    {2, "value", kMessage, kOptional, &kCustomLayerParamsCustomLayerParamValue},
};
const MessageSpec kCustomLayerParamsParametersEntry = {"CustomLayerParams.ParametersEntry", kCustomLayerParamsParametersEntryFields};
constexpr FieldSpec kCustomLayerParamsCustomLayerParamValueFields[] = {
    {10, "doubleValue", kDouble, kOneOf},
    {20, "stringValue", kString, kOneOf},
    {30, "intValue", kInt32, kOneOf},
    {40, "longValue", kInt64, kOneOf},
    {50, "boolValue", kUint64, kOneOf},
};
const MessageSpec kCustomLayerParamsCustomLayerParamValue = {"CustomLayerParams.CustomLayerParamValue", kCustomLayerParamsCustomLayerParamValueFields};
const MessageSpec kCopyLayerParams = {"CopyLayerParams"};
constexpr FieldSpec kBranchLayerParamsFields[] = {
    {1, "ifBranch", kMessage, kOptional, &kNeuralNetwork},
    {2, "elseBranch", kMessage, kOptional, &kNeuralNetwork},
};
const MessageSpec kBranchLayerParams = {"BranchLayerParams", kBranchLayerParamsFields};
constexpr FieldSpec kNeuralNetworkFields[] = {
    {1, "layers", kMessage, kRepeated, &kNeuralNetworkLayer},
    {2, "preprocessing", kMessage, kRepeated, &kNeuralNetworkPreprocessing},
    {5, "arrayInputShapeMapping", kInt32},
    {6, "imageInputShapeMapping", kInt32},
    {10, "updateParams", kMessage, kOptional, &kNetworkUpdateParameters},
};
const MessageSpec kNeuralNetwork = {"NeuralNetwork", kNeuralNetworkFields};
constexpr FieldSpec kNeuralNetworkPreprocessingFields[] = {
    {1, "featureName", kString},
    {10, "scaler", kMessage, kOneOf, &kNeuralNetworkImageScaler},
    {11, "meanImage", kMessage, kOneOf, &kNeuralNetworkMeanImage},
};
const MessageSpec kNeuralNetworkPreprocessing = {"NeuralNetworkPreprocessing", kNeuralNetworkPreprocessingFields};
constexpr FieldSpec kNeuralNetworkImageScalerFields[] = {
    {10, "channelScale", kFloat},
    {20, "blueBias", kFloat},
    {21, "greenBias", kFloat},
    {22, "redBias", kFloat},
    {30, "grayBias", kFloat},
};
const MessageSpec kNeuralNetworkImageScaler = {"NeuralNetworkImageScaler", kNeuralNetworkImageScalerFields};
constexpr FieldSpec kNeuralNetworkMeanImageFields[] = {
    {1, "meanImage", kFloat, kRepeated | kPayload},
};
const MessageSpec kNeuralNetworkMeanImage = {"NeuralNetworkMeanImage", kNeuralNetworkMeanImageFields};
constexpr FieldSpec kNetworkUpdateParametersFields[] = {
    {1, "lossLayers", kMessage, kRepeated, &kLossLayer},
    {2, "optimizer", kMessage, kOptional, &kOptimizer},
    {3, "epochs", kMessage, kOptional, &kInt64Parameter},
    {10, "shuffle", kMessage, kOptional, &kBoolParameter},
    {20, "seed", kMessage, kOptional, &kInt64Parameter},
};
const MessageSpec kNetworkUpdateParameters = {"NetworkUpdateParameters", kNetworkUpdateParametersFields};
constexpr FieldSpec kLossLayerFields[] = {
    {1, "name", kString},
    {10, "categoricalCrossEntropyLossLayer", kMessage, kOneOf, &kCategoricalCrossEntropyLossLayer},
    {11, "meanSquaredErrorLossLayer", kMessage, kOneOf, &kMeanSquaredErrorLossLayer},
};
const MessageSpec kLossLayer = {"LossLayer", kLossLayerFields};
constexpr FieldSpec kCategoricalCrossEntropyLossLayerFields[] = {
    {1, "input", kString},
    {2, "target", kString},
};
const MessageSpec kCategoricalCrossEntropyLossLayer = {"CategoricalCrossEntropyLossLayer", kCategoricalCrossEntropyLossLayerFields};
constexpr FieldSpec kMeanSquaredErrorLossLayerFields[] = {
    {1, "input", kString},
    {2, "target", kString},
};
const MessageSpec kMeanSquaredErrorLossLayer = {"MeanSquaredErrorLossLayer", kMeanSquaredErrorLossLayerFields};
constexpr FieldSpec kOptimizerFields[] = {
    {10, "sgdOptimizer", kMessage, kOneOf, &kSGDOptimizer},
    {11, "adamOptimizer", kMessage, kOneOf, &kAdamOptimizer},
};
const MessageSpec kOptimizer = {"Optimizer", kOptimizerFields};
constexpr FieldSpec kSGDOptimizerFields[] = {
    {1, "learningRate", kMessage, kOptional, &kDoubleParameter},
    {2, "miniBatchSize", kMessage, kOptional, &kInt64Parameter},
    {3, "momentum", kMessage, kOptional, &kDoubleParameter},
};
const MessageSpec kSGDOptimizer = {"SGDOptimizer", kSGDOptimizerFields};
constexpr FieldSpec kDoubleParameterFields[] = {
    {1, "defaultValue", kDouble},
    {10, "range", kMessage, kOneOf, &kDoubleRange},
};
const MessageSpec kDoubleParameter = {"DoubleParameter", kDoubleParameterFields};
constexpr FieldSpec kDoubleRangeFields[] = {
    {1, "minValue", kDouble},
    {2, "maxValue", kDouble},
};
const MessageSpec kDoubleRange = {"DoubleRange", kDoubleRangeFields};
constexpr FieldSpec kInt64ParameterFields[] = {
    {1, "defaultValue", kInt64},
    {10, "range", kMessage, kOneOf, &kInt64Range},
    {11, "set", kMessage, kOneOf, &kInt64Set},
};
const MessageSpec kInt64Parameter = {"Int64Parameter", kInt64ParameterFields};
constexpr FieldSpec kInt64RangeFields[] = {
    {1, "minValue", kInt64},
    {2, "maxValue", kInt64},
};
const MessageSpec kInt64Range = {"Int64Range", kInt64RangeFields};
constexpr FieldSpec kInt64SetFields[] = {
    {1, "values", kInt64, kRepeated},
};
const MessageSpec kInt64Set = {"Int64Set", kInt64SetFields};
constexpr FieldSpec kAdamOptimizerFields[] = {
    {1, "learningRate", kMessage, kOptional, &kDoubleParameter},
    {2, "miniBatchSize", kMessage, kOptional, &kInt64Parameter},
    {3, "beta1", kMessage, kOptional, &kDoubleParameter},
    {4, "beta2", kMessage, kOptional, &kDoubleParameter},
    {5, "eps", kMessage, kOptional, &kDoubleParameter},
};
const MessageSpec kAdamOptimizer = {"AdamOptimizer", kAdamOptimizerFields};
constexpr FieldSpec kBoolParameterFields[] = {
    {1, "defaultValue", kUint64},
};
const MessageSpec kBoolParameter = {"BoolParameter", kBoolParameterFields};
constexpr FieldSpec kLoopLayerParamsFields[] = {
    {1, "maxLoopIterations", kUint64},
    {2, "conditionVar", kString},
    {3, "conditionNetwork", kMessage, kOptional, &kNeuralNetwork},
    {4, "bodyNetwork", kMessage, kOptional, &kNeuralNetwork},
};
const MessageSpec kLoopLayerParams = {"LoopLayerParams", kLoopLayerParamsFields};
const MessageSpec kLoopBreakLayerParams = {"LoopBreakLayerParams"};
const MessageSpec kLoopContinueLayerParams = {"LoopContinueLayerParams"};
constexpr FieldSpec kRangeStaticLayerParamsFields[] = {
    {1, "endValue", kFloat},
    {2, "startValue", kFloat},
    {3, "stepSizeValue", kFloat},
};
const MessageSpec kRangeStaticLayerParams = {"RangeStaticLayerParams", kRangeStaticLayerParamsFields};
constexpr FieldSpec kRangeDynamicLayerParamsFields[] = {
    {2, "startValue", kFloat},
    {3, "stepSizeValue", kFloat},
};
const MessageSpec kRangeDynamicLayerParams = {"RangeDynamicLayerParams", kRangeDynamicLayerParamsFields};
constexpr FieldSpec kClipLayerParamsFields[] = {
    {1, "minVal", kFloat},
    {2, "maxVal", kFloat},
};
const MessageSpec kClipLayerParams = {"ClipLayerParams", kClipLayerParamsFields};
const MessageSpec kCeilLayerParams = {"CeilLayerParams"};
const MessageSpec kFloorLayerParams = {"FloorLayerParams"};
const MessageSpec kSignLayerParams = {"SignLayerParams"};
const MessageSpec kRoundLayerParams = {"RoundLayerParams"};
const MessageSpec kExp2LayerParams = {"Exp2LayerParams"};
const MessageSpec kSinLayerParams = {"SinLayerParams"};
const MessageSpec kCosLayerParams = {"CosLayerParams"};
const MessageSpec kTanLayerParams = {"TanLayerParams"};
const MessageSpec kAsinLayerParams = {"AsinLayerParams"};
const MessageSpec kAcosLayerParams = {"AcosLayerParams"};
const MessageSpec kAtanLayerParams = {"AtanLayerParams"};
const MessageSpec kSinhLayerParams = {"SinhLayerParams"};
const MessageSpec kCoshLayerParams = {"CoshLayerParams"};
const MessageSpec kTanhLayerParams = {"TanhLayerParams"};
const MessageSpec kAsinhLayerParams = {"AsinhLayerParams"};
const MessageSpec kAcoshLayerParams = {"AcoshLayerParams"};
const MessageSpec kAtanhLayerParams = {"AtanhLayerParams"};
const MessageSpec kErfLayerParams = {"ErfLayerParams"};
constexpr FieldSpec kGeluLayerParamsFields[] = {
    {1, "mode", kInt32},
};
const MessageSpec kGeluLayerParams = {"GeluLayerParams", kGeluLayerParamsFields};
constexpr FieldSpec kEqualLayerParamsFields[] = {
    {1, "alpha", kFloat},
};
const MessageSpec kEqualLayerParams = {"EqualLayerParams", kEqualLayerParamsFields};
constexpr FieldSpec kNotEqualLayerParamsFields[] = {
    {1, "alpha", kFloat},
};
const MessageSpec kNotEqualLayerParams = {"NotEqualLayerParams", kNotEqualLayerParamsFields};
constexpr FieldSpec kLessThanLayerParamsFields[] = {
    {2, "alpha", kFloat},
};
const MessageSpec kLessThanLayerParams = {"LessThanLayerParams", kLessThanLayerParamsFields};
constexpr FieldSpec kLessEqualLayerParamsFields[] = {
    {2, "alpha", kFloat},
};
const MessageSpec kLessEqualLayerParams = {"LessEqualLayerParams", kLessEqualLayerParamsFields};
constexpr FieldSpec kGreaterThanLayerParamsFields[] = {
    {2, "alpha", kFloat},
};
const MessageSpec kGreaterThanLayerParams = {"GreaterThanLayerParams", kGreaterThanLayerParamsFields};
constexpr FieldSpec kGreaterEqualLayerParamsFields[] = {
    {2, "alpha", kFloat},
};
const MessageSpec kGreaterEqualLayerParams = {"GreaterEqualLayerParams", kGreaterEqualLayerParamsFields};
const MessageSpec kLogicalOrLayerParams = {"LogicalOrLayerParams"};
const MessageSpec kLogicalXorLayerParams = {"LogicalXorLayerParams"};
const MessageSpec kLogicalNotLayerParams = {"LogicalNotLayerParams"};
const MessageSpec kLogicalAndLayerParams = {"LogicalAndLayerParams"};
const MessageSpec kModBroadcastableLayerParams = {"ModBroadcastableLayerParams"};
const MessageSpec kMinBroadcastableLayerParams = {"MinBroadcastableLayerParams"};
const MessageSpec kMaxBroadcastableLayerParams = {"MaxBroadcastableLayerParams"};
const MessageSpec kAddBroadcastableLayerParams = {"AddBroadcastableLayerParams"};
const MessageSpec kPowBroadcastableLayerParams = {"PowBroadcastableLayerParams"};
const MessageSpec kDivideBroadcastableLayerParams = {"DivideBroadcastableLayerParams"};
const MessageSpec kFloorDivBroadcastableLayerParams = {"FloorDivBroadcastableLayerParams"};
const MessageSpec kMultiplyBroadcastableLayerParams = {"MultiplyBroadcastableLayerParams"};
const MessageSpec kSubtractBroadcastableLayerParams = {"SubtractBroadcastableLayerParams"};
constexpr FieldSpec kTileLayerParamsFields[] = {
    {1, "reps", kUint64, kRepeated},
};
const MessageSpec kTileLayerParams = {"TileLayerParams", kTileLayerParamsFields};
constexpr FieldSpec kStackLayerParamsFields[] = {
    {1, "axis", kInt64},
};
const MessageSpec kStackLayerParams = {"StackLayerParams", kStackLayerParamsFields};
constexpr FieldSpec kGatherLayerParamsFields[] = {
    {1, "axis", kInt64},
};
const MessageSpec kGatherLayerParams = {"GatherLayerParams", kGatherLayerParamsFields};
constexpr FieldSpec kScatterLayerParamsFields[] = {
    {1, "axis", kInt64},
    {2, "mode", kInt32},
};
const MessageSpec kScatterLayerParams = {"ScatterLayerParams", kScatterLayerParamsFields};
const MessageSpec kGatherNDLayerParams = {"GatherNDLayerParams"};
constexpr FieldSpec kScatterNDLayerParamsFields[] = {
    {1, "mode", kInt32},
};
const MessageSpec kScatterNDLayerParams = {"ScatterNDLayerParams", kScatterNDLayerParamsFields};
constexpr FieldSpec kSoftmaxNDLayerParamsFields[] = {
    {1, "axis", kInt64},
};
const MessageSpec kSoftmaxNDLayerParams = {"SoftmaxNDLayerParams", kSoftmaxNDLayerParamsFields};
constexpr FieldSpec kGatherAlongAxisLayerParamsFields[] = {
    {1, "axis", kInt64},
};
const MessageSpec kGatherAlongAxisLayerParams = {"GatherAlongAxisLayerParams", kGatherAlongAxisLayerParamsFields};
constexpr FieldSpec kScatterAlongAxisLayerParamsFields[] = {
    {1, "axis", kInt64},
    {2, "mode", kInt32},
};
const MessageSpec kScatterAlongAxisLayerParams = {"ScatterAlongAxisLayerParams", kScatterAlongAxisLayerParamsFields};
constexpr FieldSpec kReverseLayerParamsFields[] = {
    {1, "reverseDim", kUint64, kRepeated},
};
const MessageSpec kReverseLayerParams = {"ReverseLayerParams", kReverseLayerParamsFields};
constexpr FieldSpec kReverseSeqLayerParamsFields[] = {
    {1, "batchAxis", kInt64},
    {2, "sequenceAxis", kInt64},
};
const MessageSpec kReverseSeqLayerParams = {"ReverseSeqLayerParams", kReverseSeqLayerParamsFields};
constexpr FieldSpec kSplitNDLayerParamsFields[] = {
    {1, "axis", kInt64},
    {2, "numSplits", kUint64},
    {3, "splitSizes", kUint64, kRepeated},
};
const MessageSpec kSplitNDLayerParams = {"SplitNDLayerParams", kSplitNDLayerParamsFields};
constexpr FieldSpec kConcatNDLayerParamsFields[] = {
    {1, "axis", kInt64},
    {2, "interleave", kUint64},
};
const MessageSpec kConcatNDLayerParams = {"ConcatNDLayerParams", kConcatNDLayerParamsFields};
constexpr FieldSpec kTransposeLayerParamsFields[] = {
    {1, "axes", kUint64, kRepeated},
};
const MessageSpec kTransposeLayerParams = {"TransposeLayerParams", kTransposeLayerParamsFields};
constexpr FieldSpec kSliceStaticLayerParamsFields[] = {
    {1, "beginIds", kInt64, kRepeated},
    {2, "beginMasks", kUint64, kRepeated},
    {3, "endIds", kInt64, kRepeated},
    {4, "endMasks", kUint64, kRepeated},
    {5, "strides", kInt64, kRepeated},
    {6, "squeezeMasks", kUint64, kRepeated},
};
const MessageSpec kSliceStaticLayerParams = {"SliceStaticLayerParams", kSliceStaticLayerParamsFields};
constexpr FieldSpec kSliceDynamicLayerParamsFields[] = {
    {2, "beginMasks", kUint64, kRepeated},
    {3, "endIds", kInt64, kRepeated},
    {4, "endMasks", kUint64, kRepeated},
    {5, "strides", kInt64, kRepeated},
    {6, "squeezeMasks", kUint64, kRepeated},
};
const MessageSpec kSliceDynamicLayerParams = {"SliceDynamicLayerParams", kSliceDynamicLayerParamsFields};
constexpr FieldSpec kSlidingWindowsLayerParamsFields[] = {
    {1, "axis", kInt64},
    {2, "windowSize", kUint64},
    {3, "step", kUint64},
};
const MessageSpec kSlidingWindowsLayerParams = {"SlidingWindowsLayerParams", kSlidingWindowsLayerParamsFields};
constexpr FieldSpec kTopKLayerParamsFields[] = {
    {1, "axis", kInt64},
    {2, "K", kUint64},
    {3, "useBottomK", kUint64},
};
const MessageSpec kTopKLayerParams = {"TopKLayerParams", kTopKLayerParamsFields};
constexpr FieldSpec kArgMinLayerParamsFields[] = {
    {1, "axis", kInt64},
    {2, "removeDim", kUint64},
};
const MessageSpec kArgMinLayerParams = {"ArgMinLayerParams", kArgMinLayerParamsFields};
constexpr FieldSpec kArgMaxLayerParamsFields[] = {
    {1, "axis", kInt64},
    {2, "removeDim", kUint64},
};
const MessageSpec kArgMaxLayerParams = {"ArgMaxLayerParams", kArgMaxLayerParamsFields};
constexpr FieldSpec kEmbeddingNDLayerParamsFields[] = {
    {1, "vocabSize", kUint64},
    {2, "embeddingSize", kUint64},
    {3, "hasBias", kUint64},
    {20, "weights", kMessage, kOptional, &kWeightParams},
    {21, "bias", kMessage, kOptional, &kWeightParams},
};
const MessageSpec kEmbeddingNDLayerParams = {"EmbeddingNDLayerParams", kEmbeddingNDLayerParamsFields};
constexpr FieldSpec kBatchedMatMulLayerParamsFields[] = {
    {1, "transposeA", kUint64},
    {2, "transposeB", kUint64},
    {5, "weightMatrixFirstDimension", kUint64},
    {6, "weightMatrixSecondDimension", kUint64},
    {7, "hasBias", kUint64},
    {8, "weights", kMessage, kOptional, &kWeightParams},
    {9, "bias", kMessage, kOptional, &kWeightParams},
    {10, "int8DynamicQuantize", kUint64},
};
const MessageSpec kBatchedMatMulLayerParams = {"BatchedMatMulLayerParams", kBatchedMatMulLayerParamsFields};
const MessageSpec kGetShapeLayerParams = {"GetShapeLayerParams"};
constexpr FieldSpec kLoadConstantNDLayerParamsFields[] = {
    {1, "shape", kUint64, kRepeated},
    {2, "data", kMessage, kOptional, &kWeightParams},
};
const MessageSpec kLoadConstantNDLayerParams = {"LoadConstantNDLayerParams", kLoadConstantNDLayerParamsFields};
constexpr FieldSpec kFillLikeLayerParamsFields[] = {
    {1, "value", kFloat},
};
const MessageSpec kFillLikeLayerParams = {"FillLikeLayerParams", kFillLikeLayerParamsFields};
constexpr FieldSpec kFillStaticLayerParamsFields[] = {
    {1, "value", kFloat},
    {2, "targetShape", kUint64, kRepeated},
};
const MessageSpec kFillStaticLayerParams = {"FillStaticLayerParams", kFillStaticLayerParamsFields};
constexpr FieldSpec kFillDynamicLayerParamsFields[] = {
    {1, "value", kFloat},
};
const MessageSpec kFillDynamicLayerParams = {"FillDynamicLayerParams", kFillDynamicLayerParamsFields};
const MessageSpec kBroadcastToLikeLayerParams = {"BroadcastToLikeLayerParams"};
constexpr FieldSpec kBroadcastToStaticLayerParamsFields[] = {
    {1, "targetShape", kUint64, kRepeated},
};
const MessageSpec kBroadcastToStaticLayerParams = {"BroadcastToStaticLayerParams", kBroadcastToStaticLayerParamsFields};
const MessageSpec kBroadcastToDynamicLayerParams = {"BroadcastToDynamicLayerParams"};
constexpr FieldSpec kSqueezeLayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
    {2, "squeezeAll", kUint64},
};
const MessageSpec kSqueezeLayerParams = {"SqueezeLayerParams", kSqueezeLayerParamsFields};
constexpr FieldSpec kExpandDimsLayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
};
const MessageSpec kExpandDimsLayerParams = {"ExpandDimsLayerParams", kExpandDimsLayerParamsFields};
constexpr FieldSpec kFlattenTo2DLayerParamsFields[] = {
    {1, "axis", kInt64},
};
const MessageSpec kFlattenTo2DLayerParams = {"FlattenTo2DLayerParams", kFlattenTo2DLayerParamsFields};
const MessageSpec kReshapeLikeLayerParams = {"ReshapeLikeLayerParams"};
constexpr FieldSpec kReshapeStaticLayerParamsFields[] = {
    {1, "targetShape", kInt64, kRepeated},
};
const MessageSpec kReshapeStaticLayerParams = {"ReshapeStaticLayerParams", kReshapeStaticLayerParamsFields};
const MessageSpec kReshapeDynamicLayerParams = {"ReshapeDynamicLayerParams"};
constexpr FieldSpec kRankPreservingReshapeLayerParamsFields[] = {
    {1, "targetShape", kInt64, kRepeated},
};
const MessageSpec kRankPreservingReshapeLayerParams = {"RankPreservingReshapeLayerParams", kRankPreservingReshapeLayerParamsFields};
constexpr FieldSpec kConstantPaddingLayerParamsFields[] = {
    {1, "value", kFloat},
    {2, "padAmounts", kUint64, kRepeated},
    {3, "padToGivenOutputSizeMode", kUint64},
};
const MessageSpec kConstantPaddingLayerParams = {"ConstantPaddingLayerParams", kConstantPaddingLayerParamsFields};
constexpr FieldSpec kRandomNormalLikeLayerParamsFields[] = {
    {1, "seed", kInt64},
    {2, "mean", kFloat},
    {3, "stdDev", kFloat},
};
const MessageSpec kRandomNormalLikeLayerParams = {"RandomNormalLikeLayerParams", kRandomNormalLikeLayerParamsFields};
constexpr FieldSpec kRandomNormalStaticLayerParamsFields[] = {
    {1, "seed", kInt64},
    {2, "mean", kFloat},
    {3, "stdDev", kFloat},
    {4, "outputShape", kUint64, kRepeated},
};
const MessageSpec kRandomNormalStaticLayerParams = {"RandomNormalStaticLayerParams", kRandomNormalStaticLayerParamsFields};
constexpr FieldSpec kRandomNormalDynamicLayerParamsFields[] = {
    {1, "seed", kInt64},
    {2, "mean", kFloat},
    {3, "stdDev", kFloat},
};
const MessageSpec kRandomNormalDynamicLayerParams = {"RandomNormalDynamicLayerParams", kRandomNormalDynamicLayerParamsFields};
constexpr FieldSpec kRandomUniformLikeLayerParamsFields[] = {
    {1, "seed", kInt64},
    {2, "minVal", kFloat},
    {3, "maxVal", kFloat},
};
const MessageSpec kRandomUniformLikeLayerParams = {"RandomUniformLikeLayerParams", kRandomUniformLikeLayerParamsFields};
constexpr FieldSpec kRandomUniformStaticLayerParamsFields[] = {
    {1, "seed", kInt64},
    {2, "minVal", kFloat},
    {3, "maxVal", kFloat},
    {4, "outputShape", kUint64, kRepeated},
};
const MessageSpec kRandomUniformStaticLayerParams = {"RandomUniformStaticLayerParams", kRandomUniformStaticLayerParamsFields};
constexpr FieldSpec kRandomUniformDynamicLayerParamsFields[] = {
    {1, "seed", kInt64},
    {2, "minVal", kFloat},
    {3, "maxVal", kFloat},
};
const MessageSpec kRandomUniformDynamicLayerParams = {"RandomUniformDynamicLayerParams", kRandomUniformDynamicLayerParamsFields};
constexpr FieldSpec kRandomBernoulliLikeLayerParamsFields[] = {
    {1, "seed", kInt64},
    {2, "prob", kFloat},
};
const MessageSpec kRandomBernoulliLikeLayerParams = {"RandomBernoulliLikeLayerParams", kRandomBernoulliLikeLayerParamsFields};
constexpr FieldSpec kRandomBernoulliStaticLayerParamsFields[] = {
    {1, "seed", kInt64},
    {2, "prob", kFloat},
    {3, "outputShape", kUint64, kRepeated},
};
const MessageSpec kRandomBernoulliStaticLayerParams = {"RandomBernoulliStaticLayerParams", kRandomBernoulliStaticLayerParamsFields};
constexpr FieldSpec kRandomBernoulliDynamicLayerParamsFields[] = {
    {1, "seed", kInt64},
    {2, "prob", kFloat},
};
const MessageSpec kRandomBernoulliDynamicLayerParams = {"RandomBernoulliDynamicLayerParams", kRandomBernoulliDynamicLayerParamsFields};
constexpr FieldSpec kCategoricalDistributionLayerParamsFields[] = {
    {1, "seed", kInt64},
    {2, "numSamples", kInt64},
    {3, "isLogits", kUint64},
    {4, "eps", kFloat},
    {5, "temperature", kFloat},
};
const MessageSpec kCategoricalDistributionLayerParams = {"CategoricalDistributionLayerParams", kCategoricalDistributionLayerParamsFields};
constexpr FieldSpec kReduceL1LayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
    {2, "keepDims", kUint64},
    {3, "reduceAll", kUint64},
};
const MessageSpec kReduceL1LayerParams = {"ReduceL1LayerParams", kReduceL1LayerParamsFields};
constexpr FieldSpec kReduceL2LayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
    {2, "keepDims", kUint64},
    {3, "reduceAll", kUint64},
};
const MessageSpec kReduceL2LayerParams = {"ReduceL2LayerParams", kReduceL2LayerParamsFields};
constexpr FieldSpec kReduceMaxLayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
    {2, "keepDims", kUint64},
    {3, "reduceAll", kUint64},
};
const MessageSpec kReduceMaxLayerParams = {"ReduceMaxLayerParams", kReduceMaxLayerParamsFields};
constexpr FieldSpec kReduceMinLayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
    {2, "keepDims", kUint64},
    {3, "reduceAll", kUint64},
};
const MessageSpec kReduceMinLayerParams = {"ReduceMinLayerParams", kReduceMinLayerParamsFields};
constexpr FieldSpec kReduceSumLayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
    {2, "keepDims", kUint64},
    {3, "reduceAll", kUint64},
};
const MessageSpec kReduceSumLayerParams = {"ReduceSumLayerParams", kReduceSumLayerParamsFields};
constexpr FieldSpec kReduceProdLayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
    {2, "keepDims", kUint64},
    {3, "reduceAll", kUint64},
};
const MessageSpec kReduceProdLayerParams = {"ReduceProdLayerParams", kReduceProdLayerParamsFields};
constexpr FieldSpec kReduceMeanLayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
    {2, "keepDims", kUint64},
    {3, "reduceAll", kUint64},
};
const MessageSpec kReduceMeanLayerParams = {"ReduceMeanLayerParams", kReduceMeanLayerParamsFields};
constexpr FieldSpec kReduceLogSumLayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
    {2, "keepDims", kUint64},
    {3, "reduceAll", kUint64},
};
const MessageSpec kReduceLogSumLayerParams = {"ReduceLogSumLayerParams", kReduceLogSumLayerParamsFields};
constexpr FieldSpec kReduceSumSquareLayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
    {2, "keepDims", kUint64},
    {3, "reduceAll", kUint64},
};
const MessageSpec kReduceSumSquareLayerParams = {"ReduceSumSquareLayerParams", kReduceSumSquareLayerParamsFields};
constexpr FieldSpec kReduceLogSumExpLayerParamsFields[] = {
    {1, "axes", kInt64, kRepeated},
    {2, "keepDims", kUint64},
    {3, "reduceAll", kUint64},
};
const MessageSpec kReduceLogSumExpLayerParams = {"ReduceLogSumExpLayerParams", kReduceLogSumExpLayerParamsFields};
const MessageSpec kWhereNonZeroLayerParams = {"WhereNonZeroLayerParams"};
constexpr FieldSpec kMatrixBandPartLayerParamsFields[] = {
    {1, "numLower", kInt64},
    {2, "numUpper", kInt64},
};
const MessageSpec kMatrixBandPartLayerParams = {"MatrixBandPartLayerParams", kMatrixBandPartLayerParamsFields};
constexpr FieldSpec kLowerTriangularLayerParamsFields[] = {
    {1, "k", kInt64},
};
const MessageSpec kLowerTriangularLayerParams = {"LowerTriangularLayerParams", kLowerTriangularLayerParamsFields};
constexpr FieldSpec kUpperTriangularLayerParamsFields[] = {
    {1, "k", kInt64},
};
const MessageSpec kUpperTriangularLayerParams = {"UpperTriangularLayerParams", kUpperTriangularLayerParamsFields};
const MessageSpec kWhereBroadcastableLayerParams = {"WhereBroadcastableLayerParams"};
constexpr FieldSpec kLayerNormalizationLayerParamsFields[] = {
    {1, "normalizedShape", kInt64, kRepeated},
    {2, "eps", kFloat},
    {3, "gamma", kMessage, kOptional, &kWeightParams},
    {4, "beta", kMessage, kOptional, &kWeightParams},
};
const MessageSpec kLayerNormalizationLayerParams = {"LayerNormalizationLayerParams", kLayerNormalizationLayerParamsFields};
constexpr FieldSpec kNonMaximumSuppressionLayerParamsFields[] = {
    {1, "iouThreshold", kFloat},
    {2, "scoreThreshold", kFloat},
    {3, "maxBoxes", kUint64},
    {4, "perClassSuppression", kUint64},
};
const MessageSpec kNonMaximumSuppressionLayerParams = {"NonMaximumSuppressionLayerParams", kNonMaximumSuppressionLayerParamsFields};
constexpr FieldSpec kOneHotLayerParamsFields[] = {
    {1, "oneHotVectorSize", kUint64},
    {2, "axis", kInt64},
    {3, "onValue", kFloat},
    {4, "offValue", kFloat},
};
const MessageSpec kOneHotLayerParams = {"OneHotLayerParams", kOneHotLayerParamsFields};
constexpr FieldSpec kCumSumLayerParamsFields[] = {
    {1, "axis", kInt64},
    {2, "excludeFinalSum", kUint64},
    {3, "reverse", kUint64},
};
const MessageSpec kCumSumLayerParams = {"CumSumLayerParams", kCumSumLayerParamsFields};
constexpr FieldSpec kClampedReLULayerParamsFields[] = {
    {1, "alpha", kFloat},
    {2, "beta", kFloat},
};
const MessageSpec kClampedReLULayerParams = {"ClampedReLULayerParams", kClampedReLULayerParamsFields};
constexpr FieldSpec kArgSortLayerParamsFields[] = {
    {1, "axis", kInt64},
    {2, "descending", kUint64},
};
const MessageSpec kArgSortLayerParams = {"ArgSortLayerParams", kArgSortLayerParamsFields};
constexpr FieldSpec kPooling3DLayerParamsFields[] = {
    {1, "type", kInt32},
    {2, "kernelDepth", kInt32},
    {3, "kernelHeight", kInt32},
    {4, "kernelWidth", kInt32},
    {5, "strideDepth", kInt32},
    {6, "strideHeight", kInt32},
    {7, "strideWidth", kInt32},
    {8, "customPaddingFront", kInt32},
    {9, "customPaddingBack", kInt32},
    {10, "customPaddingTop", kInt32},
    {11, "customPaddingBottom", kInt32},
    {12, "customPaddingLeft", kInt32},
    {13, "customPaddingRight", kInt32},
    {14, "countExcludePadding", kUint64},
    {15, "paddingType", kInt32},
};
const MessageSpec kPooling3DLayerParams = {"Pooling3DLayerParams", kPooling3DLayerParamsFields};
constexpr FieldSpec kGlobalPooling3DLayerParamsFields[] = {
    {1, "type", kInt32},
};
const MessageSpec kGlobalPooling3DLayerParams = {"GlobalPooling3DLayerParams", kGlobalPooling3DLayerParamsFields};
constexpr FieldSpec kSliceBySizeLayerParamsFields[] = {
    {2, "size", kInt64},
    {3, "axis", kInt64},
};
const MessageSpec kSliceBySizeLayerParams = {"SliceBySizeLayerParams", kSliceBySizeLayerParamsFields};
constexpr FieldSpec kConvolution3DLayerParamsFields[] = {
    {1, "outputChannels", kInt32},
    {2, "inputChannels", kInt32},
    {10, "nGroups", kInt32},
    {20, "kernelDepth", kInt32},
    {21, "kernelHeight", kInt32},
    {22, "kernelWidth", kInt32},
    {31, "strideDepth", kInt32},
    {32, "strideHeight", kInt32},
    {33, "strideWidth", kInt32},
    {40, "dilationDepth", kInt32},
    {41, "dilationHeight", kInt32},
    {42, "dilationWidth", kInt32},
    {50, "hasBias", kUint64},
    {60, "weights", kMessage, kOptional, &kWeightParams},
    {61, "bias", kMessage, kOptional, &kWeightParams},
    {70, "paddingType", kInt32},
    {80, "customPaddingFront", kInt32},
    {81, "customPaddingBack", kInt32},
    {82, "customPaddingTop", kInt32},
    {83, "customPaddingBottom", kInt32},
    {84, "customPaddingLeft", kInt32},
    {85, "customPaddingRight", kInt32},
    {86, "isDeconvolution", kUint64},
    {87, "outputShape", kUint64, kRepeated},
};
const MessageSpec kConvolution3DLayerParams = {"Convolution3DLayerParams", kConvolution3DLayerParamsFields};
constexpr FieldSpec kBayesianProbitRegressorFields[] = {
    {1, "numberOfFeatures", kUint64},
    {2, "bias", kMessage, kOptional, &kBayesianProbitRegressorGaussian},
    {3, "features", kMessage, kRepeated, &kBayesianProbitRegressorFeatureWeight},
    {10, "regressionInputFeatureName", kString},
    {11, "optimismInputFeatureName", kString},
    {12, "samplingScaleInputFeatureName", kString},
    {13, "samplingTruncationInputFeatureName", kString},
    {20, "meanOutputFeatureName", kString},
    {21, "varianceOutputFeatureName", kString},
    {22, "pessimisticProbabilityOutputFeatureName", kString},
    {23, "sampledProbabilityOutputFeatureName", kString},
};
const MessageSpec kBayesianProbitRegressor = {"BayesianProbitRegressor", kBayesianProbitRegressorFields};
constexpr FieldSpec kBayesianProbitRegressorGaussianFields[] = {
    {1, "mean", kDouble},
    {2, "precision", kDouble},
};
const MessageSpec kBayesianProbitRegressorGaussian = {"BayesianProbitRegressor.Gaussian", kBayesianProbitRegressorGaussianFields};
constexpr FieldSpec kBayesianProbitRegressorFeatureWeightFields[] = {
    {1, "featureId", kUint64},
    {2, "weights", kMessage, kRepeated, &kBayesianProbitRegressorFeatureValueWeight},
};
const MessageSpec kBayesianProbitRegressorFeatureWeight = {"BayesianProbitRegressor.FeatureWeight", kBayesianProbitRegressorFeatureWeightFields};
constexpr FieldSpec kBayesianProbitRegressorFeatureValueWeightFields[] = {
    {1, "featureValue", kUint64},
    {2, "featureWeight", kMessage, kOptional, &kBayesianProbitRegressorGaussian},
};
const MessageSpec kBayesianProbitRegressorFeatureValueWeight = {"BayesianProbitRegressor.FeatureValueWeight", kBayesianProbitRegressorFeatureValueWeightFields};
constexpr FieldSpec kGLMClassifierFields[] = {
    {1, "weights", kMessage, kRepeated, &kGLMClassifierDoubleArray},
    {2, "offset", kDouble, kRepeated | kPayload},
    {3, "postEvaluationTransform", kInt32},
    {4, "classEncoding", kInt32},
    {100, "stringClassLabels", kMessage, kOneOf, &kStringVector},
    {101, "int64ClassLabels", kMessage, kOneOf, &kInt64Vector},
};
const MessageSpec kGLMClassifier = {"GLMClassifier", kGLMClassifierFields};
constexpr FieldSpec kGLMClassifierDoubleArrayFields[] = {
    {1, "value", kDouble, kRepeated | kPayload},
};
const MessageSpec kGLMClassifierDoubleArray = {"GLMClassifier.DoubleArray", kGLMClassifierDoubleArrayFields};
constexpr FieldSpec kStringVectorFields[] = {
    {1, "vector", kString, kRepeated},
};
const MessageSpec kStringVector = {"StringVector", kStringVectorFields};
constexpr FieldSpec kInt64VectorFields[] = {
    {1, "vector", kInt64, kRepeated},
};
const MessageSpec kInt64Vector = {"Int64Vector", kInt64VectorFields};
constexpr FieldSpec kSupportVectorClassifierFields[] = {
    {1, "kernel", kMessage, kOptional, &kKernel},
    {2, "numberOfSupportVectorsPerClass", kInt32, kRepeated},
    {3, "sparseSupportVectors", kMessage, kOneOf, &kSparseSupportVectors},
    {4, "denseSupportVectors", kMessage, kOneOf, &kDenseSupportVectors},
    {5, "coefficients", kMessage, kRepeated, &kCoefficients},
    {6, "rho", kDouble, kRepeated | kPayload},
    {7, "probA", kDouble, kRepeated | kPayload},
    {8, "probB", kDouble, kRepeated | kPayload},
    {100, "stringClassLabels", kMessage, kOptional, &kStringVector},
    {101, "int64ClassLabels", kMessage, kOptional, &kInt64Vector},
};
const MessageSpec kSupportVectorClassifier = {"SupportVectorClassifier", kSupportVectorClassifierFields};
constexpr FieldSpec kTreeEnsembleClassifierFields[] = {
    {1, "treeEnsemble", kMessage, kOptional, &kTreeEnsembleParameters},
    {2, "postEvaluationTransform", kInt32},
    {100, "stringClassLabels", kMessage, kOneOf, &kStringVector},
    {101, "int64ClassLabels", kMessage, kOneOf, &kInt64Vector},
};
const MessageSpec kTreeEnsembleClassifier = {"TreeEnsembleClassifier", kTreeEnsembleClassifierFields};
constexpr FieldSpec kNeuralNetworkClassifierFields[] = {
    {1, "layers", kMessage, kRepeated, &kNeuralNetworkLayer},
    {2, "preprocessing", kMessage, kRepeated, &kNeuralNetworkPreprocessing},
    {5, "arrayInputShapeMapping", kInt32},
    {6, "imageInputShapeMapping", kInt32},
    {10, "updateParams", kMessage, kOptional, &kNetworkUpdateParameters},
    {100, "stringClassLabels", kMessage, kOneOf, &kStringVector},
    {101, "int64ClassLabels", kMessage, kOneOf, &kInt64Vector},
    {200, "labelProbabilityLayerName", kString},
};
const MessageSpec kNeuralNetworkClassifier = {"NeuralNetworkClassifier", kNeuralNetworkClassifierFields};
constexpr FieldSpec kKNearestNeighborsClassifierFields[] = {
    {1, "nearestNeighborsIndex", kMessage, kOptional, &kNearestNeighborsIndex},
    {3, "numberOfNeighbors", kMessage, kOptional, &kInt64Parameter},
    {100, "stringClassLabels", kMessage, kOneOf, &kStringVector},
    {101, "int64ClassLabels", kMessage, kOneOf, &kInt64Vector},
    {110, "defaultStringLabel", kString},
    {111, "defaultInt64Label", kInt64},
    {200, "uniformWeighting", kMessage, kOptional, &kUniformWeighting},
    {210, "inverseDistanceWeighting", kMessage, kOptional, &kInverseDistanceWeighting},
};
const MessageSpec kKNearestNeighborsClassifier = {"KNearestNeighborsClassifier", kKNearestNeighborsClassifierFields};
constexpr FieldSpec kNearestNeighborsIndexFields[] = {
    {1, "numberOfDimensions", kInt32},
    {2, "floatSamples", kMessage, kRepeated, &kFloatVector},
    {100, "linearIndex", kMessage, kOneOf, &kLinearIndex},
    {110, "singleKdTreeIndex", kMessage, kOneOf, &kSingleKdTreeIndex},
    {200, "squaredEuclideanDistance", kMessage, kOptional, &kSquaredEuclideanDistance},
};
const MessageSpec kNearestNeighborsIndex = {"NearestNeighborsIndex", kNearestNeighborsIndexFields};
constexpr FieldSpec kFloatVectorFields[] = {
    {1, "vector", kFloat, kRepeated | kPayload},
};
const MessageSpec kFloatVector = {"FloatVector", kFloatVectorFields};
const MessageSpec kLinearIndex = {"LinearIndex"};
constexpr FieldSpec kSingleKdTreeIndexFields[] = {
    {1, "leafSize", kInt32},
};
const MessageSpec kSingleKdTreeIndex = {"SingleKdTreeIndex", kSingleKdTreeIndexFields};
const MessageSpec kSquaredEuclideanDistance = {"SquaredEuclideanDistance"};
const MessageSpec kUniformWeighting = {"UniformWeighting"};
const MessageSpec kInverseDistanceWeighting = {"InverseDistanceWeighting"};
constexpr FieldSpec kItemSimilarityRecommenderFields[] = {
    {1, "itemItemSimilarities", kMessage, kRepeated, &kItemSimilarityRecommenderSimilarItems},
    {2, "itemStringIds", kMessage, kOptional, &kStringVector},
    {3, "itemInt64Ids", kMessage, kOptional, &kInt64Vector},
    {10, "itemInputFeatureName", kString},
    {11, "numRecommendationsInputFeatureName", kString},
    {12, "itemRestrictionInputFeatureName", kString},
    {13, "itemExclusionInputFeatureName", kString},
    {20, "recommendedItemListOutputFeatureName", kString},
    {21, "recommendedItemScoreOutputFeatureName", kString},
};
const MessageSpec kItemSimilarityRecommender = {"ItemSimilarityRecommender", kItemSimilarityRecommenderFields};
constexpr FieldSpec kItemSimilarityRecommenderSimilarItemsFields[] = {
    {1, "itemId", kUint64},
    {2, "similarItemList", kMessage, kRepeated, &kItemSimilarityRecommenderConnectedItem},
    {3, "itemScoreAdjustment", kDouble},
};
const MessageSpec kItemSimilarityRecommenderSimilarItems = {"ItemSimilarityRecommender.SimilarItems", kItemSimilarityRecommenderSimilarItemsFields};
constexpr FieldSpec kItemSimilarityRecommenderConnectedItemFields[] = {
    {1, "itemId", kUint64},
    {2, "similarityScore", kDouble},
};
const MessageSpec kItemSimilarityRecommenderConnectedItem = {"ItemSimilarityRecommender.ConnectedItem", kItemSimilarityRecommenderConnectedItemFields};
constexpr FieldSpec kMILSpecProgramFields[] = {
    {1, "version", kInt64},
    {2, "functions", kMessage, kRepeated, &kMILSpecProgramFunctionsEntry},
    {3, "docString", kString},
    {4, "attributes", kMessage, kRepeated, &kMILSpecProgramAttributesEntry},
};
const MessageSpec kMILSpecProgram = {"MILSpec.Program", kMILSpecProgramFields};
constexpr FieldSpec kMILSpecProgramFunctionsEntryFields[] = {
    {1, "key", kString},
    {2, "value", kMessage, kOptional, &kMILSpecFunction},
};
const MessageSpec kMILSpecProgramFunctionsEntry = {"MILSpec.Program.FunctionsEntry", kMILSpecProgramFunctionsEntryFields};
constexpr FieldSpec kMILSpecFunctionFields[] = {
    {1, "inputs", kMessage, kRepeated, &kMILSpecNamedValueType},
    {2, "opset", kString},
    {3, "block_specializations", kMessage, kRepeated, &kMILSpecFunctionBlockSpecializationsEntry},
    {4, "attributes", kMessage, kRepeated, &kMILSpecFunctionAttributesEntry},
};
const MessageSpec kMILSpecFunction = {"MILSpec.Function", kMILSpecFunctionFields};
constexpr FieldSpec kMILSpecNamedValueTypeFields[] = {
    {1, "name", kString},
    {2, "type", kMessage, kOptional, &kMILSpecValueType},
};
const MessageSpec kMILSpecNamedValueType = {"MILSpec.NamedValueType", kMILSpecNamedValueTypeFields};
constexpr FieldSpec kMILSpecValueTypeFields[] = {
    {1, "tensorType", kMessage, kOneOf, &kMILSpecTensorType},
    {2, "listType", kMessage, kOneOf, &kMILSpecListType},
    {3, "tupleType", kMessage, kOneOf, &kMILSpecTupleType},
    {4, "dictionaryType", kMessage, kOneOf, &kMILSpecDictionaryType},
    {5, "stateType", kMessage, kOneOf, &kMILSpecStateType},
};
const MessageSpec kMILSpecValueType = {"MILSpec.ValueType", kMILSpecValueTypeFields};
constexpr FieldSpec kMILSpecTensorTypeFields[] = {
    {1, "dataType", kInt32},
    {2, "rank", kInt64},
    {3, "dimensions", kMessage, kRepeated, &kMILSpecDimension},
    {4, "attributes", kMessage, kRepeated, &kMILSpecTensorTypeAttributesEntry},
};
const MessageSpec kMILSpecTensorType = {"MILSpec.TensorType", kMILSpecTensorTypeFields};
constexpr FieldSpec kMILSpecDimensionFields[] = {
    {1, "constant", kMessage, kOneOf, &kMILSpecDimensionConstantDimension},
    {2, "unknown", kMessage, kOneOf, &kMILSpecDimensionUnknownDimension},
};
const MessageSpec kMILSpecDimension = {"MILSpec.Dimension", kMILSpecDimensionFields};
constexpr FieldSpec kMILSpecDimensionConstantDimensionFields[] = {
    {1, "size", kUint64},
};
const MessageSpec kMILSpecDimensionConstantDimension = {"MILSpec.Dimension.ConstantDimension", kMILSpecDimensionConstantDimensionFields};
constexpr FieldSpec kMILSpecDimensionUnknownDimensionFields[] = {
    {1, "variadic", kUint64},
};
const MessageSpec kMILSpecDimensionUnknownDimension = {"MILSpec.Dimension.UnknownDimension", kMILSpecDimensionUnknownDimensionFields};
constexpr FieldSpec kMILSpecTensorTypeAttributesEntryFields[] = {
    {1, "key", kString},
    {2, "value", kMessage, kOptional, &kMILSpecValue},
};
const MessageSpec kMILSpecTensorTypeAttributesEntry = {"MILSpec.TensorType.AttributesEntry", kMILSpecTensorTypeAttributesEntryFields};
constexpr FieldSpec kMILSpecValueFields[] = {
    {1, "docString", kString},
    {2, "type", kMessage, kOptional, &kMILSpecValueType},
    {3, "immediateValue", kMessage, kOneOf, &kMILSpecValueImmediateValue},
    {5, "blobFileValue", kMessage, kOneOf, &kMILSpecValueBlobFileValue},
};
const MessageSpec kMILSpecValue = {"MILSpec.Value", kMILSpecValueFields};
constexpr FieldSpec kMILSpecValueImmediateValueFields[] = {
    {1, "tensor", kMessage, kOneOf, &kMILSpecTensorValue},
    {2, "tuple", kMessage, kOneOf, &kMILSpecTupleValue},
    {3, "list", kMessage, kOneOf, &kMILSpecListValue},
    {4, "dictionary", kMessage, kOneOf, &kMILSpecDictionaryValue},
};
const MessageSpec kMILSpecValueImmediateValue = {"MILSpec.Value.ImmediateValue", kMILSpecValueImmediateValueFields};
constexpr FieldSpec kMILSpecTensorValueFields[] = {
    {1, "floats", kMessage, kOneOf, &kMILSpecTensorValueRepeatedFloats},
    {2, "ints", kMessage, kOneOf, &kMILSpecTensorValueRepeatedInts},
    {3, "bools", kMessage, kOneOf, &kMILSpecTensorValueRepeatedBools},
    {4, "strings", kMessage, kOneOf, &kMILSpecTensorValueRepeatedStrings},
    {5, "longInts", kMessage, kOneOf, &kMILSpecTensorValueRepeatedLongInts},
    {6, "doubles", kMessage, kOneOf, &kMILSpecTensorValueRepeatedDoubles},
    {7, "bytes", kMessage, kOneOf, &kMILSpecTensorValueRepeatedBytes},
};
const MessageSpec kMILSpecTensorValue = {"MILSpec.TensorValue", kMILSpecTensorValueFields};
constexpr FieldSpec kMILSpecTensorValueRepeatedFloatsFields[] = {
    {1, "values", kFloat, kRepeated | kPayload},
};
const MessageSpec kMILSpecTensorValueRepeatedFloats = {"MILSpec.TensorValue.RepeatedFloats", kMILSpecTensorValueRepeatedFloatsFields};
constexpr FieldSpec kMILSpecTensorValueRepeatedIntsFields[] = {
    {1, "values", kInt32, kRepeated | kPayload},
};
const MessageSpec kMILSpecTensorValueRepeatedInts = {"MILSpec.TensorValue.RepeatedInts", kMILSpecTensorValueRepeatedIntsFields};
constexpr FieldSpec kMILSpecTensorValueRepeatedBoolsFields[] = {
    {1, "values", kUint64, kRepeated | kPayload},
};
const MessageSpec kMILSpecTensorValueRepeatedBools = {"MILSpec.TensorValue.RepeatedBools", kMILSpecTensorValueRepeatedBoolsFields};
constexpr FieldSpec kMILSpecTensorValueRepeatedStringsFields[] = {
    {1, "values", kString, kRepeated},
};
const MessageSpec kMILSpecTensorValueRepeatedStrings = {"MILSpec.TensorValue.RepeatedStrings", kMILSpecTensorValueRepeatedStringsFields};
constexpr FieldSpec kMILSpecTensorValueRepeatedLongIntsFields[] = {
    {1, "values", kInt64, kRepeated | kPayload},
};
const MessageSpec kMILSpecTensorValueRepeatedLongInts = {"MILSpec.TensorValue.RepeatedLongInts", kMILSpecTensorValueRepeatedLongIntsFields};
constexpr FieldSpec kMILSpecTensorValueRepeatedDoublesFields[] = {
    {1, "values", kDouble, kRepeated | kPayload},
};
const MessageSpec kMILSpecTensorValueRepeatedDoubles = {"MILSpec.TensorValue.RepeatedDoubles", kMILSpecTensorValueRepeatedDoublesFields};
constexpr FieldSpec kMILSpecTensorValueRepeatedBytesFields[] = {
    {1, "values", kBytes, kPayload},
};
const MessageSpec kMILSpecTensorValueRepeatedBytes = {"MILSpec.TensorValue.RepeatedBytes", kMILSpecTensorValueRepeatedBytesFields};
constexpr FieldSpec kMILSpecTupleValueFields[] = {
    {1, "values", kMessage, kRepeated, &kMILSpecValue},
};
const MessageSpec kMILSpecTupleValue = {"MILSpec.TupleValue", kMILSpecTupleValueFields};
constexpr FieldSpec kMILSpecListValueFields[] = {
    {1, "values", kMessage, kRepeated, &kMILSpecValue},
};
const MessageSpec kMILSpecListValue = {"MILSpec.ListValue", kMILSpecListValueFields};
constexpr FieldSpec kMILSpecDictionaryValueFields[] = {
    {1, "values", kMessage, kRepeated, &kMILSpecDictionaryValueKeyValuePair},
};
const MessageSpec kMILSpecDictionaryValue = {"MILSpec.DictionaryValue", kMILSpecDictionaryValueFields};
constexpr FieldSpec kMILSpecDictionaryValueKeyValuePairFields[] = {
    {1, "key", kMessage, kOptional, &kMILSpecValue},
    {2, "value", kMessage, kOptional, &kMILSpecValue},
};
const MessageSpec kMILSpecDictionaryValueKeyValuePair = {"MILSpec.DictionaryValue.KeyValuePair", kMILSpecDictionaryValueKeyValuePairFields};
constexpr FieldSpec kMILSpecValueBlobFileValueFields[] = {
    {1, "fileName", kString},
    {2, "offset", kUint64},
};
const MessageSpec kMILSpecValueBlobFileValue = {"MILSpec.Value.BlobFileValue", kMILSpecValueBlobFileValueFields};
constexpr FieldSpec kMILSpecListTypeFields[] = {
    {1, "type", kMessage, kOptional, &kMILSpecValueType},
    {2, "length", kMessage, kOptional, &kMILSpecDimension},
};
const MessageSpec kMILSpecListType = {"MILSpec.ListType", kMILSpecListTypeFields};
constexpr FieldSpec kMILSpecTupleTypeFields[] = {
    {1, "types", kMessage, kRepeated, &kMILSpecValueType},
};
const MessageSpec kMILSpecTupleType = {"MILSpec.TupleType", kMILSpecTupleTypeFields};
constexpr FieldSpec kMILSpecDictionaryTypeFields[] = {
    {1, "keyType", kMessage, kOptional, &kMILSpecValueType},
    {2, "valueType", kMessage, kOptional, &kMILSpecValueType},
};
const MessageSpec kMILSpecDictionaryType = {"MILSpec.DictionaryType", kMILSpecDictionaryTypeFields};
constexpr FieldSpec kMILSpecStateTypeFields[] = {
    {1, "wrappedType", kMessage, kOptional, &kMILSpecValueType},
};
const MessageSpec kMILSpecStateType = {"MILSpec.StateType", kMILSpecStateTypeFields};
constexpr FieldSpec kMILSpecFunctionBlockSpecializationsEntryFields[] = {
    {1, "key", kString},
    {2, "value", kMessage, kOptional, &kMILSpecBlock},
};
const MessageSpec kMILSpecFunctionBlockSpecializationsEntry = {"MILSpec.Function.BlockSpecializationsEntry", kMILSpecFunctionBlockSpecializationsEntryFields};
constexpr FieldSpec kMILSpecBlockFields[] = {
    {1, "inputs", kMessage, kRepeated, &kMILSpecNamedValueType},
    {2, "outputs", kString, kRepeated},
    {3, "operations", kMessage, kRepeated, &kMILSpecOperation},
    {4, "attributes", kMessage, kRepeated, &kMILSpecBlockAttributesEntry},
};
const MessageSpec kMILSpecBlock = {"MILSpec.Block", kMILSpecBlockFields};
constexpr FieldSpec kMILSpecOperationFields[] = {
    {1, "type", kString},
    {2, "inputs", kMessage, kRepeated, &kMILSpecOperationInputsEntry},
    {3, "outputs", kMessage, kRepeated, &kMILSpecNamedValueType},
    {4, "blocks", kMessage, kRepeated, &kMILSpecBlock},
    {5, "attributes", kMessage, kRepeated, &kMILSpecOperationAttributesEntry},
};
const MessageSpec kMILSpecOperation = {"MILSpec.Operation", kMILSpecOperationFields};
constexpr FieldSpec kMILSpecOperationInputsEntryFields[] = {
    {1, "key", kString},
    {2, "value", kMessage, kOptional, &kMILSpecArgument},
};
const MessageSpec kMILSpecOperationInputsEntry = {"MILSpec.Operation.InputsEntry", kMILSpecOperationInputsEntryFields};
constexpr FieldSpec kMILSpecArgumentFields[] = {
    {1, "arguments", kMessage, kRepeated, &kMILSpecArgumentBinding},
};
const MessageSpec kMILSpecArgument = {"MILSpec.Argument", kMILSpecArgumentFields};
constexpr FieldSpec kMILSpecArgumentBindingFields[] = {
    {1, "name", kString, kOneOf},
    {2, "value", kMessage, kOneOf, &kMILSpecValue},
};
const MessageSpec kMILSpecArgumentBinding = {"MILSpec.Argument.Binding", kMILSpecArgumentBindingFields};
constexpr FieldSpec kMILSpecOperationAttributesEntryFields[] = {
    {1, "key", kString},
    {2, "value", kMessage, kOptional, &kMILSpecValue},
};
const MessageSpec kMILSpecOperationAttributesEntry = {"MILSpec.Operation.AttributesEntry", kMILSpecOperationAttributesEntryFields};
constexpr FieldSpec kMILSpecBlockAttributesEntryFields[] = {
    {1, "key", kString},
    {2, "value", kMessage, kOptional, &kMILSpecValue},
};
const MessageSpec kMILSpecBlockAttributesEntry = {"MILSpec.Block.AttributesEntry", kMILSpecBlockAttributesEntryFields};
constexpr FieldSpec kMILSpecFunctionAttributesEntryFields[] = {
    {1, "key", kString},
    {2, "value", kMessage, kOptional, &kMILSpecValue},
};
const MessageSpec kMILSpecFunctionAttributesEntry = {"MILSpec.Function.AttributesEntry", kMILSpecFunctionAttributesEntryFields};
constexpr FieldSpec kMILSpecProgramAttributesEntryFields[] = {
    {1, "key", kString},
    {2, "value", kMessage, kOptional, &kMILSpecValue},
};
const MessageSpec kMILSpecProgramAttributesEntry = {"MILSpec.Program.AttributesEntry", kMILSpecProgramAttributesEntryFields};
constexpr FieldSpec kCustomModelFields[] = {
    {10, "className", kString},
    {30, "parameters", kMessage, kRepeated, &kCustomModelParametersEntry},
    {40, "description", kString},
};
const MessageSpec kCustomModel = {"CustomModel", kCustomModelFields};
constexpr FieldSpec kCustomModelParametersEntryFields[] = {
    {1, "key", kString},
    {2, "value", kMessage, kOptional, &kCustomModelCustomModelParamValue},
};
const MessageSpec kCustomModelParametersEntry = {"CustomModel.ParametersEntry", kCustomModelParametersEntryFields};
constexpr FieldSpec kCustomModelCustomModelParamValueFields[] = {
    {10, "doubleValue", kDouble, kOneOf},
    {20, "stringValue", kString, kOneOf},
    {30, "intValue", kInt32, kOneOf},
    {40, "longValue", kInt64, kOneOf},
    {50, "boolValue", kUint64, kOneOf},
    {60, "bytesValue", kBytes, kPayload | kOneOf},
};
const MessageSpec kCustomModelCustomModelParamValue = {"CustomModel.CustomModelParamValue", kCustomModelCustomModelParamValueFields};
constexpr FieldSpec kLinkedModelFields[] = {
    {1, "linkedModelFile", kMessage, kOneOf, &kLinkedModelFile},
};
const MessageSpec kLinkedModel = {"LinkedModel", kLinkedModelFields};
constexpr FieldSpec kLinkedModelFileFields[] = {
    {1, "linkedModelFileName", kMessage, kOptional, &kStringParameter},
    {2, "linkedModelSearchPath", kMessage, kOptional, &kStringParameter},
};
const MessageSpec kLinkedModelFile = {"LinkedModelFile", kLinkedModelFileFields};
constexpr FieldSpec kStringParameterFields[] = {
    {1, "defaultValue", kString},
};
const MessageSpec kStringParameter = {"StringParameter", kStringParameterFields};
constexpr FieldSpec kClassConfidenceThresholdingFields[] = {
    {100, "precisionRecallCurves", kMessage, kRepeated, &kPrecisionRecallCurve},
};
const MessageSpec kClassConfidenceThresholding = {"ClassConfidenceThresholding", kClassConfidenceThresholdingFields};
constexpr FieldSpec kPrecisionRecallCurveFields[] = {
    {1, "precisionValues", kMessage, kOptional, &kFloatVector},
    {2, "precisionConfidenceThresholds", kMessage, kOptional, &kFloatVector},
    {3, "recallValues", kMessage, kOptional, &kFloatVector},
    {4, "recallConfidenceThresholds", kMessage, kOptional, &kFloatVector},
};
const MessageSpec kPrecisionRecallCurve = {"PrecisionRecallCurve", kPrecisionRecallCurveFields};
constexpr FieldSpec kOneHotEncoderFields[] = {
    {1, "stringCategories", kMessage, kOneOf, &kStringVector},
    {2, "int64Categories", kMessage, kOneOf, &kInt64Vector},
    {10, "outputSparse", kUint64},
    {11, "handleUnknown", kInt32},
};
const MessageSpec kOneHotEncoder = {"OneHotEncoder", kOneHotEncoderFields};
constexpr FieldSpec kImputerFields[] = {
    {1, "imputedDoubleValue", kDouble, kOneOf},
    {2, "imputedInt64Value", kInt64, kOneOf},
    {3, "imputedStringValue", kString, kOneOf},
    {4, "imputedDoubleArray", kMessage, kOneOf, &kDoubleVector},
    {5, "imputedInt64Array", kMessage, kOneOf, &kInt64Vector},
    {6, "imputedStringDictionary", kMessage, kOneOf, &kStringToDoubleMap},
    {7, "imputedInt64Dictionary", kMessage, kOneOf, &kInt64ToDoubleMap},
    {11, "replaceDoubleValue", kDouble},
    {12, "replaceInt64Value", kInt64},
    {13, "replaceStringValue", kString},
};
const MessageSpec kImputer = {"Imputer", kImputerFields};
constexpr FieldSpec kDoubleVectorFields[] = {
    {1, "vector", kDouble, kRepeated | kPayload},
};
const MessageSpec kDoubleVector = {"DoubleVector", kDoubleVectorFields};
constexpr FieldSpec kStringToDoubleMapFields[] = {
    {1, "map", kMessage, kRepeated, &kStringToDoubleMapMapEntry},
};
const MessageSpec kStringToDoubleMap = {"StringToDoubleMap", kStringToDoubleMapFields};
constexpr FieldSpec kStringToDoubleMapMapEntryFields[] = {
    {1, "key", kString},
    {2, "value", kDouble},
};
const MessageSpec kStringToDoubleMapMapEntry = {"StringToDoubleMap.MapEntry", kStringToDoubleMapMapEntryFields};
constexpr FieldSpec kInt64ToDoubleMapFields[] = {
    {1, "map", kMessage, kRepeated, &kInt64ToDoubleMapMapEntry},
};
const MessageSpec kInt64ToDoubleMap = {"Int64ToDoubleMap", kInt64ToDoubleMapFields};
constexpr FieldSpec kInt64ToDoubleMapMapEntryFields[] = {
    {1, "key", kInt64},
    {2, "value", kDouble},
};
const MessageSpec kInt64ToDoubleMapMapEntry = {"Int64ToDoubleMap.MapEntry", kInt64ToDoubleMapMapEntryFields};
constexpr FieldSpec kFeatureVectorizerFields[] = {
    {1, "inputList", kMessage, kRepeated, &kFeatureVectorizerInputColumn},
};
const MessageSpec kFeatureVectorizer = {"FeatureVectorizer", kFeatureVectorizerFields};
constexpr FieldSpec kFeatureVectorizerInputColumnFields[] = {
    {1, "inputColumn", kString},
    {2, "inputDimensions", kUint64},
};
const MessageSpec kFeatureVectorizerInputColumn = {"FeatureVectorizer.InputColumn", kFeatureVectorizerInputColumnFields};
constexpr FieldSpec kDictVectorizerFields[] = {
    {1, "stringToIndex", kMessage, kOneOf, &kStringVector},
    {2, "int64ToIndex", kMessage, kOneOf, &kInt64Vector},
};
const MessageSpec kDictVectorizer = {"DictVectorizer", kDictVectorizerFields};
constexpr FieldSpec kScalerFields[] = {
    {1, "shiftValue", kDouble, kRepeated | kPayload},
    {2, "scaleValue", kDouble, kRepeated | kPayload},
};
const MessageSpec kScaler = {"Scaler", kScalerFields};
constexpr FieldSpec kCategoricalMappingFields[] = {
    {1, "stringToInt64Map", kMessage, kOneOf, &kStringToInt64Map},
    {2, "int64ToStringMap", kMessage, kOneOf, &kInt64ToStringMap},
    {101, "strValue", kString},
    {102, "int64Value", kInt64},
};
const MessageSpec kCategoricalMapping = {"CategoricalMapping", kCategoricalMappingFields};
constexpr FieldSpec kStringToInt64MapFields[] = {
    {1, "map", kMessage, kRepeated, &kStringToInt64MapMapEntry},
};
const MessageSpec kStringToInt64Map = {"StringToInt64Map", kStringToInt64MapFields};
constexpr FieldSpec kStringToInt64MapMapEntryFields[] = {
    {1, "key", kString},
    {2, "value", kInt64},
};
const MessageSpec kStringToInt64MapMapEntry = {"StringToInt64Map.MapEntry", kStringToInt64MapMapEntryFields};
constexpr FieldSpec kInt64ToStringMapFields[] = {
    {1, "map", kMessage, kRepeated, &kInt64ToStringMapMapEntry},
};
const MessageSpec kInt64ToStringMap = {"Int64ToStringMap", kInt64ToStringMapFields};
constexpr FieldSpec kInt64ToStringMapMapEntryFields[] = {
    {1, "key", kInt64},
    {2, "value", kString},
};
const MessageSpec kInt64ToStringMapMapEntry = {"Int64ToStringMap.MapEntry", kInt64ToStringMapMapEntryFields};
constexpr FieldSpec kNormalizerFields[] = {
    {1, "normType", kInt32},
};
const MessageSpec kNormalizer = {"Normalizer", kNormalizerFields};
constexpr FieldSpec kArrayFeatureExtractorFields[] = {
    {1, "extractIndex", kUint64, kRepeated},
};
const MessageSpec kArrayFeatureExtractor = {"ArrayFeatureExtractor", kArrayFeatureExtractorFields};
constexpr FieldSpec kNonMaximumSuppressionFields[] = {
    {1, "pickTop", kMessage, kOneOf, &kNonMaximumSuppressionPickTop},
    {100, "stringClassLabels", kMessage, kOptional, &kStringVector},
    {101, "int64ClassLabels", kMessage, kOptional, &kInt64Vector},
    {110, "iouThreshold", kDouble},
    {111, "confidenceThreshold", kDouble},
    {200, "confidenceInputFeatureName", kString},
    {201, "coordinatesInputFeatureName", kString},
    {202, "iouThresholdInputFeatureName", kString},
    {203, "confidenceThresholdInputFeatureName", kString},
    {210, "confidenceOutputFeatureName", kString},
    {211, "coordinatesOutputFeatureName", kString},
};
const MessageSpec kNonMaximumSuppression = {"NonMaximumSuppression", kNonMaximumSuppressionFields};
constexpr FieldSpec kNonMaximumSuppressionPickTopFields[] = {
    {1, "perClass", kUint64},
};
const MessageSpec kNonMaximumSuppressionPickTop = {"NonMaximumSuppression.PickTop", kNonMaximumSuppressionPickTopFields};
const MessageSpec kIdentity = {"Identity"};
constexpr FieldSpec kCoreMLModelsTextClassifierFields[] = {
    {1, "revision", kUint64},
    {10, "language", kString},
    {100, "modelParameterData", kBytes, kPayload},
    {200, "stringClassLabels", kMessage, kOneOf, &kStringVector},
};
const MessageSpec kCoreMLModelsTextClassifier = {"CoreMLModels.TextClassifier", kCoreMLModelsTextClassifierFields};
constexpr FieldSpec kCoreMLModelsWordTaggerFields[] = {
    {1, "revision", kUint64},
    {10, "language", kString},
    {20, "tokensOutputFeatureName", kString},
    {21, "tokenTagsOutputFeatureName", kString},
    {22, "tokenLocationsOutputFeatureName", kString},
    {23, "tokenLengthsOutputFeatureName", kString},
    {100, "modelParameterData", kBytes, kPayload},
    {200, "stringTags", kMessage, kOneOf, &kStringVector},
};
const MessageSpec kCoreMLModelsWordTagger = {"CoreMLModels.WordTagger", kCoreMLModelsWordTaggerFields};
constexpr FieldSpec kCoreMLModelsVisionFeaturePrintFields[] = {
    {20, "scene", kMessage, kOneOf, &kCoreMLModelsVisionFeaturePrintScene},
    {21, "objects", kMessage, kOneOf, &kCoreMLModelsVisionFeaturePrintObjects},
};
const MessageSpec kCoreMLModelsVisionFeaturePrint = {"CoreMLModels.VisionFeaturePrint", kCoreMLModelsVisionFeaturePrintFields};
constexpr FieldSpec kCoreMLModelsVisionFeaturePrintSceneFields[] = {
    {1, "version", kInt32},
};
const MessageSpec kCoreMLModelsVisionFeaturePrintScene = {"CoreMLModels.VisionFeaturePrint.Scene", kCoreMLModelsVisionFeaturePrintSceneFields};
constexpr FieldSpec kCoreMLModelsVisionFeaturePrintObjectsFields[] = {
    {1, "version", kInt32},
    {100, "output", kString, kRepeated},
};
const MessageSpec kCoreMLModelsVisionFeaturePrintObjects = {"CoreMLModels.VisionFeaturePrint.Objects", kCoreMLModelsVisionFeaturePrintObjectsFields};
constexpr FieldSpec kCoreMLModelsSoundAnalysisPreprocessingFields[] = {
    {20, "vggish", kMessage, kOneOf, &kCoreMLModelsSoundAnalysisPreprocessingVggish},
};
const MessageSpec kCoreMLModelsSoundAnalysisPreprocessing = {"CoreMLModels.SoundAnalysisPreprocessing", kCoreMLModelsSoundAnalysisPreprocessingFields};
const MessageSpec kCoreMLModelsSoundAnalysisPreprocessingVggish = {"CoreMLModels.SoundAnalysisPreprocessing.Vggish"};
constexpr FieldSpec kCoreMLModelsGazetteerFields[] = {
    {1, "revision", kUint64},
    {10, "language", kString},
    {100, "modelParameterData", kBytes, kPayload},
    {200, "stringClassLabels", kMessage, kOneOf, &kStringVector},
};
const MessageSpec kCoreMLModelsGazetteer = {"CoreMLModels.Gazetteer", kCoreMLModelsGazetteerFields};
constexpr FieldSpec kCoreMLModelsWordEmbeddingFields[] = {
    {1, "revision", kUint64},
    {10, "language", kString},
    {100, "modelParameterData", kBytes, kPayload},
};
const MessageSpec kCoreMLModelsWordEmbedding = {"CoreMLModels.WordEmbedding", kCoreMLModelsWordEmbeddingFields};
constexpr FieldSpec kCoreMLModelsAudioFeaturePrintFields[] = {
    {20, "sound", kMessage, kOneOf, &kCoreMLModelsAudioFeaturePrintSound},
};
const MessageSpec kCoreMLModelsAudioFeaturePrint = {"CoreMLModels.AudioFeaturePrint", kCoreMLModelsAudioFeaturePrintFields};
constexpr FieldSpec kCoreMLModelsAudioFeaturePrintSoundFields[] = {
    {1, "version", kInt32},
};
const MessageSpec kCoreMLModelsAudioFeaturePrintSound = {"CoreMLModels.AudioFeaturePrint.Sound", kCoreMLModelsAudioFeaturePrintSoundFields};
constexpr FieldSpec kSerializedModelFields[] = {
    {1, "identifier", kString},
    {2, "model", kBytes, kPayload},
};
const MessageSpec kSerializedModel = {"SerializedModel", kSerializedModelFields};
