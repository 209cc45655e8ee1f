// Written by tools/generate_tflite_schema.py from LiteRT 2.4.1.

constexpr Field kOperatorCodeFields[] = {
    {"deprecated_builtin_code", kScalar, 1},
    {"custom_code", kString},
    {"version", kScalar, 4},
    {"builtin_code", kScalar, 4},
};
constexpr Type kOperatorCode = {"OperatorCode", kOperatorCodeFields};
constexpr Field kCustomQuantizationFields[] = {
    {"custom", kVector, 1},
};
constexpr Type kCustomQuantization = {"CustomQuantization", kCustomQuantizationFields};
constexpr Field kBlockwiseQuantizationFields[] = {
    {"scales", kScalar, 4},
    {"zero_points", kScalar, 4},
    {"block_size", kScalar, 4},
    {"block_shape", kVector, 4},
};
constexpr Type kBlockwiseQuantization = {"BlockwiseQuantization", kBlockwiseQuantizationFields};
constexpr Field kMultiAxisQuantizationFields[] = {
    {"scales", kScalar, 4},
    {"zero_points", kScalar, 4},
    {"block_size", kScalar, 4},
    {"quantized_dimensions", kVector, 4},
};
constexpr Type kMultiAxisQuantization = {"MultiAxisQuantization", kMultiAxisQuantizationFields};
constexpr Field kQuantizationDetailsFields[] = {
    {"", kTable, 0, &kCustomQuantization},
    {"", kTable, 0, &kBlockwiseQuantization},
    {"", kTable, 0, &kMultiAxisQuantization},
};
constexpr Type kQuantizationDetails = {"QuantizationDetails", kQuantizationDetailsFields};
constexpr Field kQuantizationParametersFields[] = {
    {"min", kVector, 4},
    {"max", kVector, 4},
    {"scale", kVector, 4},
    {"zero_point", kVector, 8},
    {"details_type", kScalar, 1},
    {"details", kUnion, 0, &kQuantizationDetails},
    {"quantized_dimension", kScalar, 4},
};
constexpr Type kQuantizationParameters = {"QuantizationParameters", kQuantizationParametersFields};
constexpr Field kInt32VectorFields[] = {
    {"values", kVector, 4},
};
constexpr Type kInt32Vector = {"Int32Vector", kInt32VectorFields};
constexpr Field kUint16VectorFields[] = {
    {"values", kVector, 2},
};
constexpr Type kUint16Vector = {"Uint16Vector", kUint16VectorFields};
constexpr Field kUint8VectorFields[] = {
    {"values", kVector, 1},
};
constexpr Type kUint8Vector = {"Uint8Vector", kUint8VectorFields};
constexpr Field kSparseIndexVectorFields[] = {
    {"", kTable, 0, &kInt32Vector},
    {"", kTable, 0, &kUint16Vector},
    {"", kTable, 0, &kUint8Vector},
};
constexpr Type kSparseIndexVector = {"SparseIndexVector", kSparseIndexVectorFields};
constexpr Field kDimensionMetadataFields[] = {
    {"format", kScalar, 1},
    {"dense_size", kScalar, 4},
    {"array_segments_type", kScalar, 1},
    {"array_segments", kUnion, 0, &kSparseIndexVector},
    {"array_indices_type", kScalar, 1},
    {"array_indices", kUnion, 0, &kSparseIndexVector},
};
constexpr Type kDimensionMetadata = {"DimensionMetadata", kDimensionMetadataFields};
constexpr Field kSparsityParametersFields[] = {
    {"traversal_order", kVector, 4},
    {"block_map", kVector, 4},
    {"dim_metadata", kTables, 0, &kDimensionMetadata},
};
constexpr Type kSparsityParameters = {"SparsityParameters", kSparsityParametersFields};
constexpr Field kVariantSubTypeFields[] = {
    {"shape", kVector, 4},
    {"type", kScalar, 1},
    {"has_rank", kScalar, 1},
};
constexpr Type kVariantSubType = {"VariantSubType", kVariantSubTypeFields};
constexpr Field kTensorFields[] = {
    {"shape", kVector, 4},
    {"type", kScalar, 1},
    {"buffer", kScalar, 4},
    {"name", kString},
    {"quantization", kTable, 0, &kQuantizationParameters},
    {"is_variable", kScalar, 1},
    {"sparsity", kTable, 0, &kSparsityParameters},
    {"shape_signature", kVector, 4},
    {"has_rank", kScalar, 1},
    {"variant_tensors", kTables, 0, &kVariantSubType},
    {"external_buffer", kScalar, 4},
};
constexpr Type kTensor = {"Tensor", kTensorFields};
constexpr Field kConv2DOptionsFields[] = {
    {"padding", kScalar, 1},
    {"stride_w", kScalar, 4},
    {"stride_h", kScalar, 4},
    {"fused_activation_function", kScalar, 1},
    {"dilation_w_factor", kScalar, 4},
    {"dilation_h_factor", kScalar, 4},
    {"quantized_bias_type", kScalar, 1},
};
constexpr Type kConv2DOptions = {"Conv2DOptions", kConv2DOptionsFields};
constexpr Field kDepthwiseConv2DOptionsFields[] = {
    {"padding", kScalar, 1},
    {"stride_w", kScalar, 4},
    {"stride_h", kScalar, 4},
    {"depth_multiplier", kScalar, 4},
    {"fused_activation_function", kScalar, 1},
    {"dilation_w_factor", kScalar, 4},
    {"dilation_h_factor", kScalar, 4},
};
constexpr Type kDepthwiseConv2DOptions = {"DepthwiseConv2DOptions", kDepthwiseConv2DOptionsFields};
constexpr Field kConcatEmbeddingsOptionsFields[] = {
    {"num_channels", kScalar, 4},
    {"num_columns_per_channel", kVector, 4},
    {"embedding_dim_per_channel", kVector, 4},
};
constexpr Type kConcatEmbeddingsOptions = {"ConcatEmbeddingsOptions", kConcatEmbeddingsOptionsFields};
constexpr Field kLSHProjectionOptionsFields[] = {
    {"type", kScalar, 1},
};
constexpr Type kLSHProjectionOptions = {"LSHProjectionOptions", kLSHProjectionOptionsFields};
constexpr Field kPool2DOptionsFields[] = {
    {"padding", kScalar, 1},
    {"stride_w", kScalar, 4},
    {"stride_h", kScalar, 4},
    {"filter_width", kScalar, 4},
    {"filter_height", kScalar, 4},
    {"fused_activation_function", kScalar, 1},
};
constexpr Type kPool2DOptions = {"Pool2DOptions", kPool2DOptionsFields};
constexpr Field kSVDFOptionsFields[] = {
    {"rank", kScalar, 4},
    {"fused_activation_function", kScalar, 1},
    {"asymmetric_quantize_inputs", kScalar, 1},
};
constexpr Type kSVDFOptions = {"SVDFOptions", kSVDFOptionsFields};
constexpr Field kRNNOptionsFields[] = {
    {"fused_activation_function", kScalar, 1},
    {"asymmetric_quantize_inputs", kScalar, 1},
};
constexpr Type kRNNOptions = {"RNNOptions", kRNNOptionsFields};
constexpr Field kFullyConnectedOptionsFields[] = {
    {"fused_activation_function", kScalar, 1},
    {"weights_format", kScalar, 1},
    {"keep_num_dims", kScalar, 1},
    {"asymmetric_quantize_inputs", kScalar, 1},
    {"quantized_bias_type", kScalar, 1},
    {"quant_spec", kVector, 1},
};
constexpr Type kFullyConnectedOptions = {"FullyConnectedOptions", kFullyConnectedOptionsFields};
constexpr Field kSoftmaxOptionsFields[] = {
    {"beta", kScalar, 4},
};
constexpr Type kSoftmaxOptions = {"SoftmaxOptions", kSoftmaxOptionsFields};
constexpr Field kConcatenationOptionsFields[] = {
    {"axis", kScalar, 4},
    {"fused_activation_function", kScalar, 1},
};
constexpr Type kConcatenationOptions = {"ConcatenationOptions", kConcatenationOptionsFields};
constexpr Field kAddOptionsFields[] = {
    {"fused_activation_function", kScalar, 1},
    {"pot_scale_int16", kScalar, 1},
};
constexpr Type kAddOptions = {"AddOptions", kAddOptionsFields};
constexpr Field kL2NormOptionsFields[] = {
    {"fused_activation_function", kScalar, 1},
};
constexpr Type kL2NormOptions = {"L2NormOptions", kL2NormOptionsFields};
constexpr Field kLocalResponseNormalizationOptionsFields[] = {
    {"radius", kScalar, 4},
    {"bias", kScalar, 4},
    {"alpha", kScalar, 4},
    {"beta", kScalar, 4},
};
constexpr Type kLocalResponseNormalizationOptions = {"LocalResponseNormalizationOptions", kLocalResponseNormalizationOptionsFields};
constexpr Field kLSTMOptionsFields[] = {
    {"fused_activation_function", kScalar, 1},
    {"cell_clip", kScalar, 4},
    {"proj_clip", kScalar, 4},
    {"kernel_type", kScalar, 1},
    {"asymmetric_quantize_inputs", kScalar, 1},
};
constexpr Type kLSTMOptions = {"LSTMOptions", kLSTMOptionsFields};
constexpr Field kResizeBilinearOptionsFields[] = {
    {},
    {},
    {"align_corners", kScalar, 1},
    {"half_pixel_centers", kScalar, 1},
};
constexpr Type kResizeBilinearOptions = {"ResizeBilinearOptions", kResizeBilinearOptionsFields};
constexpr Field kCallOptionsFields[] = {
    {"subgraph", kScalar, 4},
};
constexpr Type kCallOptions = {"CallOptions", kCallOptionsFields};
constexpr Field kReshapeOptionsFields[] = {
    {"new_shape", kVector, 4},
};
constexpr Type kReshapeOptions = {"ReshapeOptions", kReshapeOptionsFields};
constexpr Field kSkipGramOptionsFields[] = {
    {"ngram_size", kScalar, 4},
    {"max_skip_size", kScalar, 4},
    {"include_all_ngrams", kScalar, 1},
};
constexpr Type kSkipGramOptions = {"SkipGramOptions", kSkipGramOptionsFields};
constexpr Field kSpaceToDepthOptionsFields[] = {
    {"block_size", kScalar, 4},
};
constexpr Type kSpaceToDepthOptions = {"SpaceToDepthOptions", kSpaceToDepthOptionsFields};
constexpr Field kEmbeddingLookupSparseOptionsFields[] = {
    {"combiner", kScalar, 1},
};
constexpr Type kEmbeddingLookupSparseOptions = {"EmbeddingLookupSparseOptions", kEmbeddingLookupSparseOptionsFields};
constexpr Field kMulOptionsFields[] = {
    {"fused_activation_function", kScalar, 1},
};
constexpr Type kMulOptions = {"MulOptions", kMulOptionsFields};
constexpr Type kPadOptions = {"PadOptions"};
constexpr Field kGatherOptionsFields[] = {
    {"axis", kScalar, 4},
    {"batch_dims", kScalar, 4},
};
constexpr Type kGatherOptions = {"GatherOptions", kGatherOptionsFields};
constexpr Type kBatchToSpaceNDOptions = {"BatchToSpaceNDOptions"};
constexpr Type kSpaceToBatchNDOptions = {"SpaceToBatchNDOptions"};
constexpr Type kTransposeOptions = {"TransposeOptions"};
constexpr Field kReducerOptionsFields[] = {
    {"keep_dims", kScalar, 1},
};
constexpr Type kReducerOptions = {"ReducerOptions", kReducerOptionsFields};
constexpr Field kSubOptionsFields[] = {
    {"fused_activation_function", kScalar, 1},
    {"pot_scale_int16", kScalar, 1},
};
constexpr Type kSubOptions = {"SubOptions", kSubOptionsFields};
constexpr Field kDivOptionsFields[] = {
    {"fused_activation_function", kScalar, 1},
};
constexpr Type kDivOptions = {"DivOptions", kDivOptionsFields};
constexpr Field kSqueezeOptionsFields[] = {
    {"squeeze_dims", kVector, 4},
};
constexpr Type kSqueezeOptions = {"SqueezeOptions", kSqueezeOptionsFields};
constexpr Field kSequenceRNNOptionsFields[] = {
    {"time_major", kScalar, 1},
    {"fused_activation_function", kScalar, 1},
    {"asymmetric_quantize_inputs", kScalar, 1},
};
constexpr Type kSequenceRNNOptions = {"SequenceRNNOptions", kSequenceRNNOptionsFields};
constexpr Field kStridedSliceOptionsFields[] = {
    {"begin_mask", kScalar, 4},
    {"end_mask", kScalar, 4},
    {"ellipsis_mask", kScalar, 4},
    {"new_axis_mask", kScalar, 4},
    {"shrink_axis_mask", kScalar, 4},
    {"offset", kScalar, 1},
};
constexpr Type kStridedSliceOptions = {"StridedSliceOptions", kStridedSliceOptionsFields};
constexpr Type kExpOptions = {"ExpOptions"};
constexpr Type kTopKV2Options = {"TopKV2Options"};
constexpr Field kSplitOptionsFields[] = {
    {"num_splits", kScalar, 4},
};
constexpr Type kSplitOptions = {"SplitOptions", kSplitOptionsFields};
constexpr Type kLogSoftmaxOptions = {"LogSoftmaxOptions"};
constexpr Field kCastOptionsFields[] = {
    {"in_data_type", kScalar, 1},
    {"out_data_type", kScalar, 1},
};
constexpr Type kCastOptions = {"CastOptions", kCastOptionsFields};
constexpr Type kDequantizeOptions = {"DequantizeOptions"};
constexpr Type kMaximumMinimumOptions = {"MaximumMinimumOptions"};
constexpr Field kArgMaxOptionsFields[] = {
    {"output_type", kScalar, 1},
};
constexpr Type kArgMaxOptions = {"ArgMaxOptions", kArgMaxOptionsFields};
constexpr Type kLessOptions = {"LessOptions"};
constexpr Type kNegOptions = {"NegOptions"};
constexpr Type kPadV2Options = {"PadV2Options"};
constexpr Type kGreaterOptions = {"GreaterOptions"};
constexpr Type kGreaterEqualOptions = {"GreaterEqualOptions"};
constexpr Type kLessEqualOptions = {"LessEqualOptions"};
constexpr Type kSelectOptions = {"SelectOptions"};
constexpr Type kSliceOptions = {"SliceOptions"};
constexpr Field kTransposeConvOptionsFields[] = {
    {"padding", kScalar, 1},
    {"stride_w", kScalar, 4},
    {"stride_h", kScalar, 4},
    {"fused_activation_function", kScalar, 1},
    {"quantized_bias_type", kScalar, 1},
};
constexpr Type kTransposeConvOptions = {"TransposeConvOptions", kTransposeConvOptionsFields};
constexpr Field kSparseToDenseOptionsFields[] = {
    {"validate_indices", kScalar, 1},
};
constexpr Type kSparseToDenseOptions = {"SparseToDenseOptions", kSparseToDenseOptionsFields};
constexpr Type kTileOptions = {"TileOptions"};
constexpr Type kExpandDimsOptions = {"ExpandDimsOptions"};
constexpr Type kEqualOptions = {"EqualOptions"};
constexpr Type kNotEqualOptions = {"NotEqualOptions"};
constexpr Field kShapeOptionsFields[] = {
    {"out_type", kScalar, 1},
};
constexpr Type kShapeOptions = {"ShapeOptions", kShapeOptionsFields};
constexpr Type kPowOptions = {"PowOptions"};
constexpr Field kArgMinOptionsFields[] = {
    {"output_type", kScalar, 1},
};
constexpr Type kArgMinOptions = {"ArgMinOptions", kArgMinOptionsFields};
constexpr Field kFakeQuantOptionsFields[] = {
    {"min", kScalar, 4},
    {"max", kScalar, 4},
    {"num_bits", kScalar, 4},
    {"narrow_range", kScalar, 1},
};
constexpr Type kFakeQuantOptions = {"FakeQuantOptions", kFakeQuantOptionsFields};
constexpr Field kPackOptionsFields[] = {
    {"values_count", kScalar, 4},
    {"axis", kScalar, 4},
};
constexpr Type kPackOptions = {"PackOptions", kPackOptionsFields};
constexpr Type kLogicalOrOptions = {"LogicalOrOptions"};
constexpr Field kOneHotOptionsFields[] = {
    {"axis", kScalar, 4},
};
constexpr Type kOneHotOptions = {"OneHotOptions", kOneHotOptionsFields};
constexpr Type kLogicalAndOptions = {"LogicalAndOptions"};
constexpr Type kLogicalNotOptions = {"LogicalNotOptions"};
constexpr Field kUnpackOptionsFields[] = {
    {"num", kScalar, 4},
    {"axis", kScalar, 4},
};
constexpr Type kUnpackOptions = {"UnpackOptions", kUnpackOptionsFields};
constexpr Type kFloorDivOptions = {"FloorDivOptions"};
constexpr Type kSquareOptions = {"SquareOptions"};
constexpr Type kZerosLikeOptions = {"ZerosLikeOptions"};
constexpr Type kFillOptions = {"FillOptions"};
constexpr Field kBidirectionalSequenceLSTMOptionsFields[] = {
    {"fused_activation_function", kScalar, 1},
    {"cell_clip", kScalar, 4},
    {"proj_clip", kScalar, 4},
    {"merge_outputs", kScalar, 1},
    {"time_major", kScalar, 1},
    {"asymmetric_quantize_inputs", kScalar, 1},
};
constexpr Type kBidirectionalSequenceLSTMOptions = {"BidirectionalSequenceLSTMOptions", kBidirectionalSequenceLSTMOptionsFields};
constexpr Field kBidirectionalSequenceRNNOptionsFields[] = {
    {"time_major", kScalar, 1},
    {"fused_activation_function", kScalar, 1},
    {"merge_outputs", kScalar, 1},
    {"asymmetric_quantize_inputs", kScalar, 1},
};
constexpr Type kBidirectionalSequenceRNNOptions = {"BidirectionalSequenceRNNOptions", kBidirectionalSequenceRNNOptionsFields};
constexpr Field kUnidirectionalSequenceLSTMOptionsFields[] = {
    {"fused_activation_function", kScalar, 1},
    {"cell_clip", kScalar, 4},
    {"proj_clip", kScalar, 4},
    {"time_major", kScalar, 1},
    {"asymmetric_quantize_inputs", kScalar, 1},
    {"diagonal_recurrent_tensors", kScalar, 1},
};
constexpr Type kUnidirectionalSequenceLSTMOptions = {"UnidirectionalSequenceLSTMOptions", kUnidirectionalSequenceLSTMOptionsFields};
constexpr Type kFloorModOptions = {"FloorModOptions"};
constexpr Type kRangeOptions = {"RangeOptions"};
constexpr Field kResizeNearestNeighborOptionsFields[] = {
    {"align_corners", kScalar, 1},
    {"half_pixel_centers", kScalar, 1},
};
constexpr Type kResizeNearestNeighborOptions = {"ResizeNearestNeighborOptions", kResizeNearestNeighborOptionsFields};
constexpr Field kLeakyReluOptionsFields[] = {
    {"alpha", kScalar, 4},
};
constexpr Type kLeakyReluOptions = {"LeakyReluOptions", kLeakyReluOptionsFields};
constexpr Type kSquaredDifferenceOptions = {"SquaredDifferenceOptions"};
constexpr Field kMirrorPadOptionsFields[] = {
    {"mode", kScalar, 1},
};
constexpr Type kMirrorPadOptions = {"MirrorPadOptions", kMirrorPadOptionsFields};
constexpr Type kAbsOptions = {"AbsOptions"};
constexpr Field kSplitVOptionsFields[] = {
    {"num_splits", kScalar, 4},
};
constexpr Type kSplitVOptions = {"SplitVOptions", kSplitVOptionsFields};
constexpr Field kUniqueOptionsFields[] = {
    {"idx_out_type", kScalar, 1},
};
constexpr Type kUniqueOptions = {"UniqueOptions", kUniqueOptionsFields};
constexpr Type kReverseV2Options = {"ReverseV2Options"};
constexpr Type kAddNOptions = {"AddNOptions"};
constexpr Type kGatherNdOptions = {"GatherNdOptions"};
constexpr Type kCosOptions = {"CosOptions"};
constexpr Type kWhereOptions = {"WhereOptions"};
constexpr Type kRankOptions = {"RankOptions"};
constexpr Field kReverseSequenceOptionsFields[] = {
    {"seq_dim", kScalar, 4},
    {"batch_dim", kScalar, 4},
};
constexpr Type kReverseSequenceOptions = {"ReverseSequenceOptions", kReverseSequenceOptionsFields};
constexpr Type kMatrixDiagOptions = {"MatrixDiagOptions"};
constexpr Type kQuantizeOptions = {"QuantizeOptions"};
constexpr Type kMatrixSetDiagOptions = {"MatrixSetDiagOptions"};
constexpr Type kHardSwishOptions = {"HardSwishOptions"};
constexpr Field kIfOptionsFields[] = {
    {"then_subgraph_index", kScalar, 4},
    {"else_subgraph_index", kScalar, 4},
};
constexpr Type kIfOptions = {"IfOptions", kIfOptionsFields};
constexpr Field kWhileOptionsFields[] = {
    {"cond_subgraph_index", kScalar, 4},
    {"body_subgraph_index", kScalar, 4},
};
constexpr Type kWhileOptions = {"WhileOptions", kWhileOptionsFields};
constexpr Field kDepthToSpaceOptionsFields[] = {
    {"block_size", kScalar, 4},
};
constexpr Type kDepthToSpaceOptions = {"DepthToSpaceOptions", kDepthToSpaceOptionsFields};
constexpr Type kNonMaxSuppressionV4Options = {"NonMaxSuppressionV4Options"};
constexpr Type kNonMaxSuppressionV5Options = {"NonMaxSuppressionV5Options"};
constexpr Type kScatterNdOptions = {"ScatterNdOptions"};
constexpr Type kSelectV2Options = {"SelectV2Options"};
constexpr Type kDensifyOptions = {"DensifyOptions"};
constexpr Type kSegmentSumOptions = {"SegmentSumOptions"};
constexpr Field kBatchMatMulOptionsFields[] = {
    {"adj_x", kScalar, 1},
    {"adj_y", kScalar, 1},
    {"asymmetric_quantize_inputs", kScalar, 1},
};
constexpr Type kBatchMatMulOptions = {"BatchMatMulOptions", kBatchMatMulOptionsFields};
constexpr Field kCumsumOptionsFields[] = {
    {"exclusive", kScalar, 1},
    {"reverse", kScalar, 1},
};
constexpr Type kCumsumOptions = {"CumsumOptions", kCumsumOptionsFields};
constexpr Field kCallOnceOptionsFields[] = {
    {"init_subgraph_index", kScalar, 4},
};
constexpr Type kCallOnceOptions = {"CallOnceOptions", kCallOnceOptionsFields};
constexpr Type kBroadcastToOptions = {"BroadcastToOptions"};
constexpr Type kRfft2dOptions = {"Rfft2dOptions"};
constexpr Field kConv3DOptionsFields[] = {
    {"padding", kScalar, 1},
    {"stride_d", kScalar, 4},
    {"stride_w", kScalar, 4},
    {"stride_h", kScalar, 4},
    {"fused_activation_function", kScalar, 1},
    {"dilation_d_factor", kScalar, 4},
    {"dilation_w_factor", kScalar, 4},
    {"dilation_h_factor", kScalar, 4},
};
constexpr Type kConv3DOptions = {"Conv3DOptions", kConv3DOptionsFields};
constexpr Field kHashtableOptionsFields[] = {
    {"table_id", kScalar, 4},
    {"key_dtype", kScalar, 1},
    {"value_dtype", kScalar, 1},
};
constexpr Type kHashtableOptions = {"HashtableOptions", kHashtableOptionsFields};
constexpr Type kHashtableFindOptions = {"HashtableFindOptions"};
constexpr Type kHashtableImportOptions = {"HashtableImportOptions"};
constexpr Type kHashtableSizeOptions = {"HashtableSizeOptions"};
constexpr Field kVarHandleOptionsFields[] = {
    {"container", kString},
    {"shared_name", kString},
};
constexpr Type kVarHandleOptions = {"VarHandleOptions", kVarHandleOptionsFields};
constexpr Type kReadVariableOptions = {"ReadVariableOptions"};
constexpr Type kAssignVariableOptions = {"AssignVariableOptions"};
constexpr Field kRandomOptionsFields[] = {
    {"seed", kScalar, 8},
    {"seed2", kScalar, 8},
};
constexpr Type kRandomOptions = {"RandomOptions", kRandomOptionsFields};
constexpr Field kBucketizeOptionsFields[] = {
    {"boundaries", kVector, 4},
};
constexpr Type kBucketizeOptions = {"BucketizeOptions", kBucketizeOptionsFields};
constexpr Field kGeluOptionsFields[] = {
    {"approximate", kScalar, 1},
};
constexpr Type kGeluOptions = {"GeluOptions", kGeluOptionsFields};
constexpr Type kDynamicUpdateSliceOptions = {"DynamicUpdateSliceOptions"};
constexpr Type kUnsortedSegmentProdOptions = {"UnsortedSegmentProdOptions"};
constexpr Type kUnsortedSegmentMaxOptions = {"UnsortedSegmentMaxOptions"};
constexpr Type kUnsortedSegmentMinOptions = {"UnsortedSegmentMinOptions"};
constexpr Type kUnsortedSegmentSumOptions = {"UnsortedSegmentSumOptions"};
constexpr Type kATan2Options = {"ATan2Options"};
constexpr Type kSignOptions = {"SignOptions"};
constexpr Type kBitcastOptions = {"BitcastOptions"};
constexpr Type kBitwiseXorOptions = {"BitwiseXorOptions"};
constexpr Type kRightShiftOptions = {"RightShiftOptions"};
constexpr Field kBuiltinOptionsFields[] = {
    {"", kTable, 0, &kConv2DOptions},
    {"", kTable, 0, &kDepthwiseConv2DOptions},
    {"", kTable, 0, &kConcatEmbeddingsOptions},
    {"", kTable, 0, &kLSHProjectionOptions},
    {"", kTable, 0, &kPool2DOptions},
    {"", kTable, 0, &kSVDFOptions},
    {"", kTable, 0, &kRNNOptions},
    {"", kTable, 0, &kFullyConnectedOptions},
    {"", kTable, 0, &kSoftmaxOptions},
    {"", kTable, 0, &kConcatenationOptions},
    {"", kTable, 0, &kAddOptions},
    {"", kTable, 0, &kL2NormOptions},
    {"", kTable, 0, &kLocalResponseNormalizationOptions},
    {"", kTable, 0, &kLSTMOptions},
    {"", kTable, 0, &kResizeBilinearOptions},
    {"", kTable, 0, &kCallOptions},
    {"", kTable, 0, &kReshapeOptions},
    {"", kTable, 0, &kSkipGramOptions},
    {"", kTable, 0, &kSpaceToDepthOptions},
    {"", kTable, 0, &kEmbeddingLookupSparseOptions},
    {"", kTable, 0, &kMulOptions},
    {"", kTable, 0, &kPadOptions},
    {"", kTable, 0, &kGatherOptions},
    {"", kTable, 0, &kBatchToSpaceNDOptions},
    {"", kTable, 0, &kSpaceToBatchNDOptions},
    {"", kTable, 0, &kTransposeOptions},
    {"", kTable, 0, &kReducerOptions},
    {"", kTable, 0, &kSubOptions},
    {"", kTable, 0, &kDivOptions},
    {"", kTable, 0, &kSqueezeOptions},
    {"", kTable, 0, &kSequenceRNNOptions},
    {"", kTable, 0, &kStridedSliceOptions},
    {"", kTable, 0, &kExpOptions},
    {"", kTable, 0, &kTopKV2Options},
    {"", kTable, 0, &kSplitOptions},
    {"", kTable, 0, &kLogSoftmaxOptions},
    {"", kTable, 0, &kCastOptions},
    {"", kTable, 0, &kDequantizeOptions},
    {"", kTable, 0, &kMaximumMinimumOptions},
    {"", kTable, 0, &kArgMaxOptions},
    {"", kTable, 0, &kLessOptions},
    {"", kTable, 0, &kNegOptions},
    {"", kTable, 0, &kPadV2Options},
    {"", kTable, 0, &kGreaterOptions},
    {"", kTable, 0, &kGreaterEqualOptions},
    {"", kTable, 0, &kLessEqualOptions},
    {"", kTable, 0, &kSelectOptions},
    {"", kTable, 0, &kSliceOptions},
    {"", kTable, 0, &kTransposeConvOptions},
    {"", kTable, 0, &kSparseToDenseOptions},
    {"", kTable, 0, &kTileOptions},
    {"", kTable, 0, &kExpandDimsOptions},
    {"", kTable, 0, &kEqualOptions},
    {"", kTable, 0, &kNotEqualOptions},
    {"", kTable, 0, &kShapeOptions},
    {"", kTable, 0, &kPowOptions},
    {"", kTable, 0, &kArgMinOptions},
    {"", kTable, 0, &kFakeQuantOptions},
    {"", kTable, 0, &kPackOptions},
    {"", kTable, 0, &kLogicalOrOptions},
    {"", kTable, 0, &kOneHotOptions},
    {"", kTable, 0, &kLogicalAndOptions},
    {"", kTable, 0, &kLogicalNotOptions},
    {"", kTable, 0, &kUnpackOptions},
    {"", kTable, 0, &kFloorDivOptions},
    {"", kTable, 0, &kSquareOptions},
    {"", kTable, 0, &kZerosLikeOptions},
    {"", kTable, 0, &kFillOptions},
    {"", kTable, 0, &kBidirectionalSequenceLSTMOptions},
    {"", kTable, 0, &kBidirectionalSequenceRNNOptions},
    {"", kTable, 0, &kUnidirectionalSequenceLSTMOptions},
    {"", kTable, 0, &kFloorModOptions},
    {"", kTable, 0, &kRangeOptions},
    {"", kTable, 0, &kResizeNearestNeighborOptions},
    {"", kTable, 0, &kLeakyReluOptions},
    {"", kTable, 0, &kSquaredDifferenceOptions},
    {"", kTable, 0, &kMirrorPadOptions},
    {"", kTable, 0, &kAbsOptions},
    {"", kTable, 0, &kSplitVOptions},
    {"", kTable, 0, &kUniqueOptions},
    {"", kTable, 0, &kReverseV2Options},
    {"", kTable, 0, &kAddNOptions},
    {"", kTable, 0, &kGatherNdOptions},
    {"", kTable, 0, &kCosOptions},
    {"", kTable, 0, &kWhereOptions},
    {"", kTable, 0, &kRankOptions},
    {"", kTable, 0, &kReverseSequenceOptions},
    {"", kTable, 0, &kMatrixDiagOptions},
    {"", kTable, 0, &kQuantizeOptions},
    {"", kTable, 0, &kMatrixSetDiagOptions},
    {"", kTable, 0, &kHardSwishOptions},
    {"", kTable, 0, &kIfOptions},
    {"", kTable, 0, &kWhileOptions},
    {"", kTable, 0, &kDepthToSpaceOptions},
    {"", kTable, 0, &kNonMaxSuppressionV4Options},
    {"", kTable, 0, &kNonMaxSuppressionV5Options},
    {"", kTable, 0, &kScatterNdOptions},
    {"", kTable, 0, &kSelectV2Options},
    {"", kTable, 0, &kDensifyOptions},
    {"", kTable, 0, &kSegmentSumOptions},
    {"", kTable, 0, &kBatchMatMulOptions},
    {"", kTable, 0, &kCumsumOptions},
    {"", kTable, 0, &kCallOnceOptions},
    {"", kTable, 0, &kBroadcastToOptions},
    {"", kTable, 0, &kRfft2dOptions},
    {"", kTable, 0, &kConv3DOptions},
    {"", kTable, 0, &kHashtableOptions},
    {"", kTable, 0, &kHashtableFindOptions},
    {"", kTable, 0, &kHashtableImportOptions},
    {"", kTable, 0, &kHashtableSizeOptions},
    {"", kTable, 0, &kVarHandleOptions},
    {"", kTable, 0, &kReadVariableOptions},
    {"", kTable, 0, &kAssignVariableOptions},
    {"", kTable, 0, &kRandomOptions},
    {"", kTable, 0, &kBucketizeOptions},
    {"", kTable, 0, &kGeluOptions},
    {"", kTable, 0, &kDynamicUpdateSliceOptions},
    {"", kTable, 0, &kUnsortedSegmentProdOptions},
    {"", kTable, 0, &kUnsortedSegmentMaxOptions},
    {"", kTable, 0, &kUnsortedSegmentMinOptions},
    {"", kTable, 0, &kUnsortedSegmentSumOptions},
    {"", kTable, 0, &kATan2Options},
    {"", kTable, 0, &kSignOptions},
    {"", kTable, 0, &kBitcastOptions},
    {"", kTable, 0, &kBitwiseXorOptions},
    {"", kTable, 0, &kRightShiftOptions},
};
constexpr Type kBuiltinOptions = {"BuiltinOptions", kBuiltinOptionsFields};
constexpr Field kStablehloConcatenateOptionsFields[] = {
    {"dimension", kScalar, 8},
};
constexpr Type kStablehloConcatenateOptions = {"StablehloConcatenateOptions", kStablehloConcatenateOptionsFields};
constexpr Field kStablehloBroadcastInDimOptionsFields[] = {
    {"broadcast_dimensions", kVector, 8},
};
constexpr Type kStablehloBroadcastInDimOptions = {"StablehloBroadcastInDimOptions", kStablehloBroadcastInDimOptionsFields};
constexpr Field kStablehloSliceOptionsFields[] = {
    {"start_indices", kVector, 8},
    {"limit_indices", kVector, 8},
    {"strides", kVector, 8},
};
constexpr Type kStablehloSliceOptions = {"StablehloSliceOptions", kStablehloSliceOptionsFields};
constexpr Field kStablehloConvolutionOptionsFields[] = {
    {"window_strides", kVector, 8},
    {"padding", kVector, 8},
    {"lhs_dilation", kVector, 8},
    {"rhs_dilation", kVector, 8},
    {"window_reversal", kVector, 1},
    {"input_batch_dimension", kScalar, 8},
    {"input_feature_dimension", kScalar, 8},
    {"input_spatial_dimensions", kVector, 8},
    {"kernel_input_feature_dimension", kScalar, 8},
    {"kernel_output_feature_dimension", kScalar, 8},
    {"kernel_spatial_dimensions", kVector, 8},
    {"output_batch_dimension", kScalar, 8},
    {"output_feature_dimension", kScalar, 8},
    {"output_spatial_dimensions", kVector, 8},
    {"feature_group_count", kScalar, 8},
    {"batch_group_count", kScalar, 8},
    {"precision_config", kVector, 4},
};
constexpr Type kStablehloConvolutionOptions = {"StablehloConvolutionOptions", kStablehloConvolutionOptionsFields};
constexpr Field kStablehloCustomCallOptionsFields[] = {
    {"call_target_name", kString},
    {"has_side_effect", kScalar, 1},
    {"backend_config", kString},
    {"api_version", kScalar, 4},
    {"called_computations", kVector, 4},
    {"custom_attributes", kVector, 1},
};
constexpr Type kStablehloCustomCallOptions = {"StablehloCustomCallOptions", kStablehloCustomCallOptionsFields};
constexpr Field kStablehloReduceOptionsFields[] = {
    {"dimensions", kVector, 8},
    {"body_subgraph_index", kScalar, 4},
};
constexpr Type kStablehloReduceOptions = {"StablehloReduceOptions", kStablehloReduceOptionsFields};
constexpr Field kStablehloScatterOptionsFields[] = {
    {"indices_are_sorted", kScalar, 1},
    {"update_window_dims", kVector, 8},
    {"inserted_window_dims", kVector, 8},
    {"scatter_dims_to_operand_dims", kVector, 8},
    {"index_vector_dim", kScalar, 8},
    {"unique_indices", kScalar, 1},
    {"update_computation_subgraph_index", kScalar, 4},
};
constexpr Type kStablehloScatterOptions = {"StablehloScatterOptions", kStablehloScatterOptionsFields};
constexpr Field kStablehloCompareOptionsFields[] = {
    {"comparison_direction", kScalar, 4},
    {"compare_type", kScalar, 4},
};
constexpr Type kStablehloCompareOptions = {"StablehloCompareOptions", kStablehloCompareOptionsFields};
constexpr Field kStablehloDynamicSliceOptionsFields[] = {
    {"slice_sizes", kVector, 8},
};
constexpr Type kStablehloDynamicSliceOptions = {"StablehloDynamicSliceOptions", kStablehloDynamicSliceOptionsFields};
constexpr Field kStablehloPadOptionsFields[] = {
    {"edge_padding_low", kVector, 8},
    {"edge_padding_high", kVector, 8},
    {"interior_padding", kVector, 8},
};
constexpr Type kStablehloPadOptions = {"StablehloPadOptions", kStablehloPadOptionsFields};
constexpr Field kStablehloIotaOptionsFields[] = {
    {"iota_dimension", kScalar, 8},
};
constexpr Type kStablehloIotaOptions = {"StablehloIotaOptions", kStablehloIotaOptionsFields};
constexpr Field kStablehloDotGeneralOptionsFields[] = {
    {"lhs_batching_dimensions", kVector, 8},
    {"rhs_batching_dimensions", kVector, 8},
    {"lhs_contracting_dimensions", kVector, 8},
    {"rhs_contracting_dimensions", kVector, 8},
    {"precision_config", kVector, 4},
};
constexpr Type kStablehloDotGeneralOptions = {"StablehloDotGeneralOptions", kStablehloDotGeneralOptionsFields};
constexpr Field kStablehloReduceWindowOptionsFields[] = {
    {"window_dimensions", kVector, 8},
    {"window_strides", kVector, 8},
    {"base_dilations", kVector, 8},
    {"window_dilations", kVector, 8},
    {"padding", kVector, 8},
    {"body_subgraph_index", kScalar, 4},
};
constexpr Type kStablehloReduceWindowOptions = {"StablehloReduceWindowOptions", kStablehloReduceWindowOptionsFields};
constexpr Field kStablehloSortOptionsFields[] = {
    {"dimension", kScalar, 8},
    {"is_stable", kScalar, 1},
    {"comparator_subgraph_index", kScalar, 4},
};
constexpr Type kStablehloSortOptions = {"StablehloSortOptions", kStablehloSortOptionsFields};
constexpr Field kStablehloWhileOptionsFields[] = {
    {"cond_subgraph_index", kScalar, 4},
    {"body_subgraph_index", kScalar, 4},
};
constexpr Type kStablehloWhileOptions = {"StablehloWhileOptions", kStablehloWhileOptionsFields};
constexpr Field kStablehloGatherOptionsFields[] = {
    {"offset_dims", kVector, 8},
    {"collapsed_slice_dims", kVector, 8},
    {"start_index_map", kVector, 8},
    {"index_vector_dim", kScalar, 8},
    {"slice_sizes", kVector, 8},
    {"indices_are_sorted", kScalar, 1},
};
constexpr Type kStablehloGatherOptions = {"StablehloGatherOptions", kStablehloGatherOptionsFields};
constexpr Field kStablehloTransposeOptionsFields[] = {
    {"permutation", kVector, 8},
};
constexpr Type kStablehloTransposeOptions = {"StablehloTransposeOptions", kStablehloTransposeOptionsFields};
constexpr Type kDilateOptions = {"DilateOptions"};
constexpr Field kStablehloRngBitGeneratorOptionsFields[] = {
    {"algorithm", kScalar, 1},
};
constexpr Type kStablehloRngBitGeneratorOptions = {"StablehloRngBitGeneratorOptions", kStablehloRngBitGeneratorOptionsFields};
constexpr Field kReduceWindowOptionsFields[] = {
    {"reduce_function", kScalar, 4},
};
constexpr Type kReduceWindowOptions = {"ReduceWindowOptions", kReduceWindowOptionsFields};
constexpr Field kStableHLOCompositeOptionsFields[] = {
    {"name", kString},
    {"decomposition_subgraph_index", kScalar, 4},
    {"composite_attributes", kVector, 1},
    {"composite_attributes_format", kScalar, 1},
    {"version", kScalar, 4},
};
constexpr Type kStableHLOCompositeOptions = {"StableHLOCompositeOptions", kStableHLOCompositeOptionsFields};
constexpr Type kStablehloShiftLeftOptions = {"StablehloShiftLeftOptions"};
constexpr Field kStablehloCaseOptionsFields[] = {
    {"branch_subgraph_indices", kVector, 4},
};
constexpr Type kStablehloCaseOptions = {"StablehloCaseOptions", kStablehloCaseOptionsFields};
constexpr Field kBuiltinOptions2Fields[] = {
    {"", kTable, 0, &kStablehloConcatenateOptions},
    {"", kTable, 0, &kStablehloBroadcastInDimOptions},
    {"", kTable, 0, &kStablehloSliceOptions},
    {"", kTable, 0, &kStablehloConvolutionOptions},
    {"", kTable, 0, &kStablehloCustomCallOptions},
    {"", kTable, 0, &kStablehloReduceOptions},
    {"", kTable, 0, &kStablehloScatterOptions},
    {"", kTable, 0, &kStablehloCompareOptions},
    {"", kTable, 0, &kStablehloDynamicSliceOptions},
    {"", kTable, 0, &kStablehloPadOptions},
    {"", kTable, 0, &kStablehloIotaOptions},
    {"", kTable, 0, &kStablehloDotGeneralOptions},
    {"", kTable, 0, &kStablehloReduceWindowOptions},
    {"", kTable, 0, &kStablehloSortOptions},
    {"", kTable, 0, &kStablehloWhileOptions},
    {"", kTable, 0, &kStablehloGatherOptions},
    {"", kTable, 0, &kStablehloTransposeOptions},
    {"", kTable, 0, &kDilateOptions},
    {"", kTable, 0, &kStablehloRngBitGeneratorOptions},
    {"", kTable, 0, &kReduceWindowOptions},
    {"", kTable, 0, &kStableHLOCompositeOptions},
    {"", kTable, 0, &kStablehloShiftLeftOptions},
    {"", kTable, 0, &kStablehloCaseOptions},
};
constexpr Type kBuiltinOptions2 = {"BuiltinOptions2", kBuiltinOptions2Fields};
constexpr Field kOperatorFields[] = {
    {"opcode_index", kScalar, 4},
    {"inputs", kVector, 4},
    {"outputs", kVector, 4},
    {"builtin_options_type", kScalar, 1},
    {"builtin_options", kUnion, 0, &kBuiltinOptions},
    {"custom_options", kVector, 1},
    {"custom_options_format", kScalar, 1},
    {"mutating_variable_inputs", kVector, 1},
    {"intermediates", kVector, 4},
    {"large_custom_options_offset", kScalar, 8},
    {"large_custom_options_size", kScalar, 8},
    {"builtin_options2_type", kScalar, 1},
    {"builtin_options2", kUnion, 0, &kBuiltinOptions2},
    {"debug_metadata_index", kScalar, 4},
};
constexpr Type kOperator = {"Operator", kOperatorFields};
constexpr Field kSubGraphFields[] = {
    {"tensors", kTables, 0, &kTensor},
    {"inputs", kVector, 4},
    {"outputs", kVector, 4},
    {"operators", kTables, 0, &kOperator},
    {"name", kString},
    {"debug_metadata_index", kScalar, 4},
};
constexpr Type kSubGraph = {"SubGraph", kSubGraphFields};
constexpr Field kBufferFields[] = {
    {"data", kVector, 1},
    {"offset", kScalar, 8},
    {"size", kScalar, 8},
};
constexpr Type kBuffer = {"Buffer", kBufferFields};
constexpr Field kMetadataFields[] = {
    {"name", kString},
    {"buffer", kScalar, 4},
};
constexpr Type kMetadata = {"Metadata", kMetadataFields};
constexpr Field kTensorMapFields[] = {
    {"name", kString},
    {"tensor_index", kScalar, 4},
};
constexpr Type kTensorMap = {"TensorMap", kTensorMapFields};
constexpr Field kSignatureDefFields[] = {
    {"inputs", kTables, 0, &kTensorMap},
    {"outputs", kTables, 0, &kTensorMap},
    {"signature_key", kString},
    {},
    {"subgraph_index", kScalar, 4},
};
constexpr Type kSignatureDef = {"SignatureDef", kSignatureDefFields};
constexpr Field kExternalBufferGroupFields[] = {
    {"name", kString},
};
constexpr Type kExternalBufferGroup = {"ExternalBufferGroup", kExternalBufferGroupFields};
constexpr Field kExternalBufferFields[] = {
    {"id", kScalar, 4},
    {"group", kScalar, 4},
    {"offset", kScalar, 8},
    {"length", kScalar, 8},
    {"packing", kString},
};
constexpr Type kExternalBuffer = {"ExternalBuffer", kExternalBufferFields};
constexpr Field kModelFields[] = {
    {"version", kScalar, 4},
    {"operator_codes", kTables, 0, &kOperatorCode},
    {"subgraphs", kTables, 0, &kSubGraph},
    {"description", kString},
    {"buffers", kTables, 0, &kBuffer},
    {"metadata_buffer", kVector, 4},
    {"metadata", kTables, 0, &kMetadata},
    {"signature_defs", kTables, 0, &kSignatureDef},
    {"external_buffer_groups", kTables, 0, &kExternalBufferGroup},
    {"external_buffers", kTables, 0, &kExternalBuffer},
};
constexpr Type kModel = {"Model", kModelFields};

constexpr std::string_view kBuiltinNames[] = {
    "ADD", "AVERAGE_POOL_2D", "CONCATENATION", "CONV_2D", "DEPTHWISE_CONV_2D",
    "DEPTH_TO_SPACE", "DEQUANTIZE", "EMBEDDING_LOOKUP", "FLOOR",
    "FULLY_CONNECTED", "HASHTABLE_LOOKUP", "L2_NORMALIZATION", "L2_POOL_2D",
    "LOCAL_RESPONSE_NORMALIZATION", "LOGISTIC", "LSH_PROJECTION", "LSTM",
    "MAX_POOL_2D", "MUL", "RELU", "RELU_N1_TO_1", "RELU6", "RESHAPE",
    "RESIZE_BILINEAR", "RNN", "SOFTMAX", "SPACE_TO_DEPTH", "SVDF", "TANH",
    "CONCAT_EMBEDDINGS", "SKIP_GRAM", "CALL", "CUSTOM",
    "EMBEDDING_LOOKUP_SPARSE", "PAD", "UNIDIRECTIONAL_SEQUENCE_RNN", "GATHER",
    "BATCH_TO_SPACE_ND", "SPACE_TO_BATCH_ND", "TRANSPOSE", "MEAN", "SUB", "DIV",
    "SQUEEZE", "UNIDIRECTIONAL_SEQUENCE_LSTM", "STRIDED_SLICE",
    "BIDIRECTIONAL_SEQUENCE_RNN", "EXP", "TOPK_V2", "SPLIT", "LOG_SOFTMAX",
    "DELEGATE", "BIDIRECTIONAL_SEQUENCE_LSTM", "CAST", "PRELU", "MAXIMUM",
    "ARG_MAX", "MINIMUM", "LESS", "NEG", "PADV2", "GREATER", "GREATER_EQUAL",
    "LESS_EQUAL", "SELECT", "SLICE", "SIN", "TRANSPOSE_CONV", "SPARSE_TO_DENSE",
    "TILE", "EXPAND_DIMS", "EQUAL", "NOT_EQUAL", "LOG", "SUM", "SQRT", "RSQRT",
    "SHAPE", "POW", "ARG_MIN", "FAKE_QUANT", "REDUCE_PROD", "REDUCE_MAX",
    "PACK", "LOGICAL_OR", "ONE_HOT", "LOGICAL_AND", "LOGICAL_NOT", "UNPACK",
    "REDUCE_MIN", "FLOOR_DIV", "REDUCE_ANY", "SQUARE", "ZEROS_LIKE", "FILL",
    "FLOOR_MOD", "RANGE", "RESIZE_NEAREST_NEIGHBOR", "LEAKY_RELU",
    "SQUARED_DIFFERENCE", "MIRROR_PAD", "ABS", "SPLIT_V", "UNIQUE", "CEIL",
    "REVERSE_V2", "ADD_N", "GATHER_ND", "COS", "WHERE", "RANK", "ELU",
    "REVERSE_SEQUENCE", "MATRIX_DIAG", "QUANTIZE", "MATRIX_SET_DIAG", "ROUND",
    "HARD_SWISH", "IF", "WHILE", "NON_MAX_SUPPRESSION_V4",
    "NON_MAX_SUPPRESSION_V5", "SCATTER_ND", "SELECT_V2", "DENSIFY",
    "SEGMENT_SUM", "BATCH_MATMUL", "PLACEHOLDER_FOR_GREATER_OP_CODES", "CUMSUM",
    "CALL_ONCE", "BROADCAST_TO", "RFFT2D", "CONV_3D", "IMAG", "REAL",
    "COMPLEX_ABS", "HASHTABLE", "HASHTABLE_FIND", "HASHTABLE_IMPORT",
    "HASHTABLE_SIZE", "REDUCE_ALL", "CONV_3D_TRANSPOSE", "VAR_HANDLE",
    "READ_VARIABLE", "ASSIGN_VARIABLE", "BROADCAST_ARGS",
    "RANDOM_STANDARD_NORMAL", "BUCKETIZE", "RANDOM_UNIFORM", "MULTINOMIAL",
    "GELU", "DYNAMIC_UPDATE_SLICE", "RELU_0_TO_1", "UNSORTED_SEGMENT_PROD",
    "UNSORTED_SEGMENT_MAX", "UNSORTED_SEGMENT_SUM", "ATAN2",
    "UNSORTED_SEGMENT_MIN", "SIGN", "BITCAST", "BITWISE_XOR", "RIGHT_SHIFT",
    "STABLEHLO_LOGISTIC", "STABLEHLO_ADD", "STABLEHLO_DIVIDE",
    "STABLEHLO_MULTIPLY", "STABLEHLO_MAXIMUM", "STABLEHLO_RESHAPE",
    "STABLEHLO_CLAMP", "STABLEHLO_CONCATENATE", "STABLEHLO_BROADCAST_IN_DIM",
    "STABLEHLO_CONVOLUTION", "STABLEHLO_SLICE", "STABLEHLO_CUSTOM_CALL",
    "STABLEHLO_REDUCE", "STABLEHLO_ABS", "STABLEHLO_AND", "STABLEHLO_COSINE",
    "STABLEHLO_EXPONENTIAL", "STABLEHLO_FLOOR", "STABLEHLO_LOG",
    "STABLEHLO_MINIMUM", "STABLEHLO_NEGATE", "STABLEHLO_OR", "STABLEHLO_POWER",
    "STABLEHLO_REMAINDER", "STABLEHLO_RSQRT", "STABLEHLO_SELECT",
    "STABLEHLO_SUBTRACT", "STABLEHLO_TANH", "STABLEHLO_SCATTER",
    "STABLEHLO_COMPARE", "STABLEHLO_CONVERT", "STABLEHLO_DYNAMIC_SLICE",
    "STABLEHLO_DYNAMIC_UPDATE_SLICE", "STABLEHLO_PAD", "STABLEHLO_IOTA",
    "STABLEHLO_DOT_GENERAL", "STABLEHLO_REDUCE_WINDOW", "STABLEHLO_SORT",
    "STABLEHLO_WHILE", "STABLEHLO_GATHER", "STABLEHLO_TRANSPOSE", "DILATE",
    "STABLEHLO_RNG_BIT_GENERATOR", "REDUCE_WINDOW", "STABLEHLO_COMPOSITE",
    "STABLEHLO_SHIFT_LEFT", "STABLEHLO_CBRT", "STABLEHLO_CASE",
};
