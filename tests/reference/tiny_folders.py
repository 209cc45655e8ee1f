"""Tiny model folders as the Hugging Face libraries save them, and how a user loads each."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

import diffusers
import peft
import sentence_transformers
import transformers

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a"]


def bert():
    config = transformers.BertConfig(
        vocab_size=len(WORDS),
        hidden_size=2,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=2,
    )
    return transformers.BertModel(config)


def save_tokenizer(folder):
    vocabulary = {word: number for number, word in enumerate(WORDS)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    for name in ("special_tokens_map.json", "added_tokens.json"):
        (folder / name).write_text("{}")


def save_old_tokenizer(folder):
    save_tokenizer(folder)
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.txt").write_text("\n".join(WORDS))


def save_old_bpe_tokenizer(folder):
    save_tokenizer(folder)
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "GPT2Tokenizer"}')
    (folder / "vocab.json").write_text('{"a": 0}')
    (folder / "merges.txt").touch()


def save_language_model(folder):
    config = transformers.GPT2Config(vocab_size=len(WORDS), n_embd=2, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)


def save_processor(folder):
    save_tokenizer(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    extractor = transformers.Wav2Vec2FeatureExtractor()
    transformers.Wav2Vec2Processor(extractor, tokenizer).save_pretrained(folder)


def save_adapter(folder):
    bert().save_pretrained(folder)
    save_tokenizer(folder)
    base = transformers.AutoModel.from_pretrained(folder)
    peft.get_peft_model(base, peft.LoraConfig(r=1)).save_pretrained(folder)


def save_sentence_model(folder):
    bert().save_pretrained(folder)
    save_tokenizer(folder)
    model = sentence_transformers.SentenceTransformer(str(folder))
    model.append(sentence_transformers.sentence_transformer.modules.Dense(2, 2))
    model.save(str(folder), create_model_card=False)


def save_pipeline(folder):
    unet = diffusers.UNet2DModel(
        block_out_channels=(2,),
        down_block_types=("DownBlock2D",),
        up_block_types=("UpBlock2D",),
        layers_per_block=1,
        norm_num_groups=1,
        attention_head_dim=1,
    )
    diffusers.DDPMPipeline(unet, diffusers.DDPMScheduler()).save_pretrained(folder)


@dataclasses.dataclass
class Kind:
    save: Callable[[Path], None]
    load: Callable[[str], object]
    # The files that this kind adds to those before it.
    configurations: list[str]


TOKENIZER_FILES = ["tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"]
KINDS = {
    "model": Kind(
        save_language_model,
        transformers.AutoModelForCausalLM.from_pretrained,
        ["config.json", "generation_config.json"],
    ),
    "tokenizer": Kind(
        save_tokenizer,
        transformers.AutoTokenizer.from_pretrained,
        [*TOKENIZER_FILES, "tokenizer.json"],
    ),
    "old tokenizer": Kind(
        save_old_tokenizer, transformers.AutoTokenizer.from_pretrained, TOKENIZER_FILES
    ),
    "old BPE tokenizer": Kind(
        save_old_bpe_tokenizer, transformers.AutoTokenizer.from_pretrained, TOKENIZER_FILES
    ),
    "processor": Kind(
        save_processor, transformers.AutoProcessor.from_pretrained, ["processor_config.json"]
    ),
    "adapter in transformers": Kind(
        save_adapter, transformers.AutoModel.from_pretrained, ["adapter_config.json"]
    ),
    "adapter in peft": Kind(
        save_adapter, peft.AutoPeftModel.from_pretrained, ["adapter_config.json"]
    ),
    "sentences": Kind(
        save_sentence_model,
        sentence_transformers.SentenceTransformer,
        [
            "modules.json",
            "sentence_bert_config.json",
            "config_sentence_transformers.json",
            "1_Pooling/config.json",
            "2_Dense/config.json",
        ],
    ),
    "pipeline": Kind(
        save_pipeline,
        diffusers.DiffusionPipeline.from_pretrained,
        ["model_index.json", "unet/config.json", "scheduler/scheduler_config.json"],
    ),
}
