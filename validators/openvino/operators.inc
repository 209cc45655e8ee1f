// Written by tools/generate_openvino_operators.py from version 2026.5.1.

constexpr uint64_t kNewestOpset = 17;

// The types of all sets up to that one, in lower case. They only compute. A
// space follows each name.
constexpr std::string_view kOperators =
    "abs acos acosh adaptiveavgpool adaptivemaxpool add asin asinh assign atan "
    "atanh avgpool batchnorminference batchtospace bgrtonv12 binaryconvolution "
    "bitwiseand bitwiseleftshift bitwisenot bitwiseor bitwiserightshift "
    "bitwisexor broadcast bucketize ceiling clamp col2im concat const constant "
    "convert convertlike convertpromotetypes convolution "
    "convolutionbackpropdata cos cosh ctcgreedydecoder ctcgreedydecoderseqlen "
    "ctcloss cumsum deformableconvolution deformablepsroipooling depthtospace "
    "detectionoutput dft divide einsum elu embeddingbagoffsets "
    "embeddingbagoffsetssum embeddingbagpacked embeddingbagpackedsum "
    "embeddingsegmentssum equal erf erfinv exp "
    "experimentaldetectrondetectionoutput "
    "experimentaldetectrongenerateproposalssingleimage "
    "experimentaldetectronpriorgridgenerator "
    "experimentaldetectronroifeatureextractor experimentaldetectrontopkrois "
    "extractimagepatches eye fakeconvert fakequantize floor floormod gather "
    "gatherelements gathernd gathertree gelu generateproposals greater "
    "greaterequal gridsample grn groupconvolution groupconvolutionbackpropdata "
    "groupedmatmul groupnormalization grucell grusequence hardsigmoid histc "
    "hsigmoid hswish i420tobgr i420torgb identity idft if interpolate inverse "
    "irdft isfinite isinf isnan istft less lessequal log logicaland logicalnot "
    "logicalor logicalxor logsoftmax loop lrn lstmcell lstmsequence matmul "
    "matrixnms maximum maxpool minimum mish mod multiclassnms multinomial "
    "multiply mvn negative nmsrotated nonmaxsuppression nonzero normalizel2 "
    "notequal nv12tobgr nv12torgb onehot pad parameter power prelu priorbox "
    "priorboxclustered proposal psroipooling qsaprepare randomuniform range "
    "rdft readvalue reducel1 reducel2 reducelogicaland reducelogicalor "
    "reducemax reducemean reducemin reduceprod reducesum regionyolo relu "
    "reorgyolo reshape result reverse reversesequence rgbtonv12 rnncell "
    "rnnsequence roialign roialignrotated roipooling roll round "
    "scaleddotproductattention scatterelementsupdate scatterndupdate "
    "scatterupdate searchsorted segmentmax select selu shapeof shufflechannels "
    "sigmoid sign sin sinh slice slicescatter softmax softplus softsign "
    "spacetobatch spacetodepth sparseattention sparseattentionindexer "
    "sparsefillemptyrows split sqrt squareddifference squeeze stft "
    "stridedslice stringtensorpack stringtensorunpack subtract swish tan tanh "
    "tensoriterator tile topk transpose unique unsqueeze variadicsplit xor ";
