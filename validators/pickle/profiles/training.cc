// The arguments and configurations that trainers save beside their weights.
#include "validators/pickle/profiles/profiles.h"

namespace tensorgate::pickle {
namespace {

// clang-format off
// Unpickling sets attributes of the metadata, and indexes typing.Dict with its types, which
// would compile a text.
constexpr Symbol kNode = {.role = Role::kInstance, .new_object = "",
                          .fields = "_metadata:W _parent:* _content:$ _val:$ _flags_cache:m "
                                    "flags_root:b enum_type:V fields:D .",
                          .family = Family::kConfiguration};
constexpr Symbol kNodeMetadata = {.role = Role::kInstance, .new_object = "",
                                  .fields = "ref_type:V object_type:V key_type:V element_type:V",
                                  .family = Family::kConfigurationMetadata};
// It gives its items as attributes, so BUILD would call the item "__setstate__".
constexpr Symbol kAttributeDict = {.role = Role::kInstance, .new_object = "", .takes_entries = true};

constexpr Row kTransformersRows[] = {
    {"transformers.training_args", "TrainingArguments", kPlainInstance},
    {"transformers.training_args_seq2seq", "Seq2SeqTrainingArguments", kPlainInstance},
    {"transformers.trainer_pt_utils", "AcceleratorConfig", kPlainInstance},
    {"transformers.training_args", "OptimizerNames ParallelMode", kPlainEnum},
    {"transformers.trainer_utils",
     "EvaluationStrategy FSDPOption HubStrategy IntervalStrategy SaveStrategy SchedulerType "
     "ShardedDDPOption", kPlainEnum},
    {"transformers.debug_utils", "DebugOption", kPlainEnum},
    {"transformers.integrations.deepspeed transformers.deepspeed",
     "HfTrainerDeepSpeedConfig", kPlainInstance},
    {"accelerate.state", "PartialState", kPlainInstance},
    {"accelerate.parallelism_config", "ParallelismConfig", kPlainInstance},
    {"accelerate.utils.dataclasses", "DeepSpeedPlugin", kPlainInstance},
    {"accelerate.utils.deepspeed", "HfDeepSpeedConfig", kPlainInstance},
    {"accelerate.utils.dataclasses", "DistributedType SageMakerDistributedType", kPlainEnum},
    {"trl.trainer.bco_config", "BCOConfig", kPlainInstance},
    {"trl.trainer.cpo_config", "CPOConfig", kPlainInstance},
    {"trl.trainer.dpo_config", "DPOConfig", kPlainInstance},
    {"trl.trainer.gkd_config", "GKDConfig", kPlainInstance},
    {"trl.trainer.grpo_config", "GRPOConfig", kPlainInstance},
    {"trl.trainer.kto_config", "KTOConfig", kPlainInstance},
    {"trl.trainer.nash_md_config", "NashMDConfig", kPlainInstance},
    {"trl.trainer.online_dpo_config", "OnlineDPOConfig", kPlainInstance},
    {"trl.trainer.orpo_config", "ORPOConfig", kPlainInstance},
    {"trl.trainer.ppo_config", "PPOConfig", kPlainInstance},
    {"trl.trainer.reward_config", "RewardConfig", kPlainInstance},
    {"trl.trainer.rloo_config", "RLOOConfig", kPlainInstance},
    {"trl.trainer.sft_config", "SFTConfig", kPlainInstance},
    {"trl.trainer.xpo_config", "XPOConfig", kPlainInstance},
    {"trl.trainer.dpo_config", "FDivergenceType", kPlainEnum},
};

constexpr Row kLightningRows[] = {
    {"lightning.fabric.utilities.data lightning_fabric.utilities.data "
     "lightning.pytorch.utilities.parsing pytorch_lightning.utilities.parsing",
     "AttributeDict", kAttributeDict},
};

constexpr Row kOmegaConfRows[] = {
    {"omegaconf.dictconfig", "DictConfig", kNode},
    {"omegaconf.listconfig", "ListConfig", kNode},
    {"omegaconf.tupleconfig", "TupleConfig", kNode},
    {"omegaconf.nodes",
     "AnyNode BooleanNode BytesNode EnumNode FloatNode IntegerNode PathNode StringNode", kNode},
    {"omegaconf.base", "UnionNode", kNode},
    {"omegaconf.base", "ContainerMetadata Metadata", kNodeMetadata},
};
// clang-format on

}  // namespace

constexpr Profile kTransformersProfile = {
    "transformers",
    "transformers 4.28.1, 4.46.3, 5.27.1; accelerate 1.16.0; trl 0.12.2, "
    "1.20.0",
    kTransformersRows};
constexpr Profile kLightningProfile = {"lightning", "2.6.6", kLightningRows};
constexpr Profile kOmegaConfProfile = {"omegaconf", "2.3.0, 2.4.0",
                                       kOmegaConfRows};

}  // namespace tensorgate::pickle
