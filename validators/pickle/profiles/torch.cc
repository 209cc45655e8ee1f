// PyTorch's stock layers, and tensor subclasses that only hold other tensors.
#include "validators/pickle/profiles/profiles.h"

namespace tensorgate::pickle {
namespace {

// clang-format off
constexpr Symbol kLayer = {.role = Role::kInstance, .new_object = "",
                           .fields = "_parameters:h _buffers:h _modules:h",
                           .family = Family::kModule};
// Its keys are read as attributes, so one could give a method.
constexpr Symbol kParameterDict = {.role = Role::kInstance, .new_object = "",
                                   .fields = "_parameters:h _buffers:h _modules:h _keys:#",
                                   .family = Family::kModule};
// Without the names of its weights, __setstate__() loops as often as the file says. Setting an
// attribute that has one of those names writes to `_flat_weights`, which could be any array.
constexpr Symbol kRecurrent = {.role = Role::kInstance, .new_object = "",
                               .fields = "_parameters:h _buffers:h _modules:h _all_weights:w "
                                         "all_weights:- _flat_weights_names:~",
                               .family = Family::kModule};

constexpr Row kLayersRows[] = {
    {"torch.nn.modules.activation",
     "CELU ELU GELU GLU Hardshrink Hardsigmoid Hardswish Hardtanh LeakyReLU LogSigmoid LogSoftmax "
     "Mish MultiheadAttention PReLU RReLU ReLU ReLU6 SELU SiLU Sigmoid Softmax Softmax2d Softmin "
     "Softplus Softshrink Softsign Tanh Tanhshrink Threshold", kLayer},
    {"torch.nn.modules.adaptive", "AdaptiveLogSoftmaxWithLoss", kLayer},
    {"torch.nn.modules.batchnorm", "BatchNorm1d BatchNorm2d BatchNorm3d SyncBatchNorm", kLayer},
    {"torch.nn.modules.channelshuffle", "ChannelShuffle", kLayer},
    {"torch.nn.modules.container",
     "ModuleDict ModuleList ParameterList Sequential", kLayer},
    {"torch.nn.modules.container", "ParameterDict", kParameterDict},
    {"torch.nn.modules.conv",
     "Conv1d Conv2d Conv3d ConvTranspose1d ConvTranspose2d ConvTranspose3d", kLayer},
    {"torch.nn.modules.distance", "CosineSimilarity PairwiseDistance", kLayer},
    {"torch.nn.modules.dropout",
     "AlphaDropout Dropout Dropout1d Dropout2d Dropout3d FeatureAlphaDropout", kLayer},
    {"torch.nn.modules.flatten", "Flatten Unflatten", kLayer},
    {"torch.nn.modules.fold", "Fold Unfold", kLayer},
    {"torch.nn.modules.instancenorm", "InstanceNorm1d InstanceNorm2d InstanceNorm3d", kLayer},
    {"torch.nn.modules.linear",
     "Bilinear Identity Linear NonDynamicallyQuantizableLinear _LinearWithBias", kLayer},
    {"torch.nn.modules.loss",
     "BCELoss BCEWithLogitsLoss CTCLoss CosineEmbeddingLoss CrossEntropyLoss GaussianNLLLoss "
     "HingeEmbeddingLoss HuberLoss KLDivLoss L1Loss MSELoss MarginRankingLoss "
     "MultiLabelMarginLoss MultiLabelSoftMarginLoss MultiMarginLoss NLLLoss PoissonNLLLoss "
     "SmoothL1Loss SoftMarginLoss TripletMarginLoss", kLayer},
    {"torch.nn.modules.module", "Module", kLayer},
    {"torch.nn.modules.normalization",
     "CrossMapLRN2d GroupNorm LayerNorm LocalResponseNorm RMSNorm", kLayer},
    {"torch.nn.modules.padding",
     "CircularPad1d CircularPad2d CircularPad3d ConstantPad1d ConstantPad2d ConstantPad3d "
     "ReflectionPad1d ReflectionPad2d ReflectionPad3d ReplicationPad1d ReplicationPad2d "
     "ReplicationPad3d ZeroPad1d ZeroPad2d ZeroPad3d", kLayer},
    {"torch.nn.modules.pixelshuffle", "PixelShuffle PixelUnshuffle", kLayer},
    {"torch.nn.modules.pooling",
     "AdaptiveAvgPool1d AdaptiveAvgPool2d AdaptiveAvgPool3d AdaptiveMaxPool1d AdaptiveMaxPool2d "
     "AdaptiveMaxPool3d AvgPool1d AvgPool2d AvgPool3d FractionalMaxPool2d FractionalMaxPool3d "
     "LPPool1d LPPool2d LPPool3d MaxPool1d MaxPool2d MaxPool3d MaxUnpool1d MaxUnpool2d "
     "MaxUnpool3d", kLayer},
    {"torch.nn.modules.rnn", "GRUCell LSTMCell RNNCell", kLayer},
    {"torch.nn.modules.rnn", "GRU LSTM RNN", kRecurrent},
    {"torch.nn.modules.sparse", "Embedding EmbeddingBag", kLayer},
    {"torch.nn.modules.transformer",
     "Transformer TransformerDecoder TransformerDecoderLayer TransformerEncoder "
     "TransformerEncoderLayer", kLayer},
    {"torch.nn.modules.upsampling", "Upsample UpsamplingBilinear2d UpsamplingNearest2d", kLayer},
    {"torch.nn.functional", "relu gelu silu", kInertValue},
    {"torch._C._nn", "gelu", kInertValue},
};

constexpr Row kJaggedRows[] = {
    {"torch.nested._internal.nested_tensor",
     "NestedTensor",
     {.role = Role::kTensorSubclass,
      .fields = "_values:T _offsets:T _lengths:o _ragged_idx:i _metadata_cache:D "
                "_dynamo_weak_dynamic_indices:* .",
      .family = Family::kJagged}},
    {"torch.nested._internal.nested_tensor",
     "_rebuild_njt",
     {.role = Role::kFunction, .reduce = "k",
      .fields = "values:T offsets:T lengths:o _ragged_idx:i _metadata_cache:m requires_grad:b .",
      .family = Family::kJagged}},
    {"torch._dynamo.decorators", "_DimRange", kPlainInstance},
};

constexpr Row kTorchaoRows[] = {
    {"torchao.quantization",
     "Float8Tensor Int4PlainInt32Tensor Int4PreshuffledTensor Int4Tensor Int4TilePackedTo4dTensor "
     "Int8Tensor IntxUnpackedToInt8Tensor", {Role::kTensorSubclass}},
    {"torchao.quantization.granularity",
     "PerAxis PerBlock PerGroup PerRow PerTensor PerToken", kPlainInstance},
    {"torchao.quantization.quant_primitives", "MappingType ZeroPointDomain", kPlainEnum},
    {"torchao.quantization.quantize_.common.kernel_preference", "KernelPreference", kPlainEnum},
    {"torchao.quantization.quantize_.workflows.float8.float8_packing_format",
     "Float8PackingFormat", kPlainEnum},
    {"torchao.quantization.quantize_.workflows.float8.float8_tensor",
     "QuantizeTensorToFloat8Kwargs", kPlainInstance},
    {"torchao.quantization.quantize_.workflows.int8.int8_tensor",
     "QuantizeTensorToInt8Kwargs", kPlainInstance},
    {"torchao.quantization.quantize_.workflows.intx.intx_unpacked_to_int8_tensor",
     "IntxUnpackedToInt8TensorActivationQuantization", kPlainEnum},
    {"torchao.float8.inference", "Float8MMConfig", {.role = Role::kInstance, .new_object = "bbb"}},
};
// clang-format on

}  // namespace

constexpr Profile kLayersProfile = {"torch.nn", "2.10.0", kLayersRows};
constexpr Profile kJaggedProfile = {"torch.nested", "2.10.0", kJaggedRows};
constexpr Profile kTorchaoProfile = {"torchao", "0.18.0", kTorchaoRows};

}  // namespace tensorgate::pickle
