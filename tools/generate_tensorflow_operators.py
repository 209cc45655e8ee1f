"""Writes validators/tensorflow/operator_names.inc from the installed TensorFlow.

Run it after an upgrade, and read what is new. An operator that reaches files, the network or
Python, or that takes a program as data, belongs in LEFT_OUT. The registry's `is_stateful` is no
guide: it is false for ReadFile. Look at the inputs and attributes that are strings.
"""

import re
import textwrap
from collections.abc import Iterable
from pathlib import Path

import tensorflow as tf
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session

TARGET = Path(__file__).resolve().parents[1] / "validators/tensorflow/operator_names.inc"
# Without a function in tf.raw_ops, but found in graphs that XLA or Grappler has prepared.
INTERNAL = re.compile(
    r"Xla.*|_(Fused|Mkl|Quantized).*|_(Arg|Retval|If|While|SwitchN|ArrayToList|ListToArray)"
    r"|_UnaryOpsComposition|HostConst|AudioMicrofrontend|QuantizedConcatV2"
)
LEFT_OUT = re.compile(
    r"(Experimental)?("
    # These call Python, or end the process.
    r".*PyFunc.*|Abort"
    # These write files.
    r"|WriteFile|Save.*|MergeV2Checkpoints|DistributedSave|DatasetToTFRecord|.*Snapshot.+"
    r"|CacheDataset.*|PrintV2|.*Summary(File|Db)?Writer|Write.*Summary|ImportEvent"
    r"|StoreMinibatchStatisticsInFdo"
    # These read or list files.
    r"|ReadFile|MatchingFiles.*|ImmutableConst|Restore.*|InitializeTableFromTextFile.*"
    r"|LoadAndRemapMatrix|GenerateVocabRemapping|FixedUnigramCandidateSampler|RecordInput"
    r"|LoadDataset|.*Reader.*|(CSV|TextLine|TFRecord|FixedLengthRecord|LMDB|Sql)Dataset.*"
    r"|(De|En)codeProto.*"
    # These reach other processes or machines.
    r"|DataServiceDataset.*|RegisterDataset.*|FileSystemSetConfiguration|RemoteCall|Send|Recv"
    r"|Debug(Identity.*|NanCount|NumericSummary)|Copy|CopyHost|Collective.*|WorkerHeartbeat"
    r"|(Configure|Connect|Finalize|Shutdown).*TPU.*|Xla(Send|Recv).*|XlaHostCompute"
    # These take a program as data, or call native code by name.
    r"|DatasetFromGraph|DeserializeIterator|XlaCallModule|XlaCustomCall.*|TPUExecute.*"
    r")"
)
# The operators of TensorFlow Text 2.22 that take only strings and settings. Their kernels open
# nothing. Of the rest, some read an embedded model unverified, as those of SentencePiece and the
# "Fast" and phrase tokenizers do. Others go out of bounds by the splits, offsets, sizes, pattern or
# table that a graph gives them. WordpieceTokenizeWithOffsets writes a table's vectors to the heap.
TEXT_OPERATORS = {
    *["CaseFoldUTF8", "NormalizeUTF8", "NormalizeUTF8WithOffsetsMap", "SentenceFragmentsV2"],
    *["TFText>ByteSplitWithOffsets", "TFText>WhitespaceTokenizeWithOffsetsV2"],
}


def registry() -> set[str]:
    operators = op_def_pb2.OpList()
    operators.ParseFromString(pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList()))
    return {operator.name for operator in operators.op}


def only_computes(name: str) -> bool:
    is_known = hasattr(tf.raw_ops, name) or INTERNAL.fullmatch(name) is not None
    return is_known and not LEFT_OUT.fullmatch(name)


def table(name: str, about: str, words: Iterable[str]) -> str:
    lines = textwrap.wrap(" ".join(sorted(words)), 73)
    body = "\n".join(f'    "{line} "' for line in lines)
    return f"// {about}\nconstexpr std::string_view {name} =\n{body};\n"


def text() -> str:
    names = registry()
    allowed = set(filter(only_computes, names)) | TEXT_OPERATORS
    return "\n".join(
        [
            f"// Written by tools/generate_tensorflow_operators.py from version {tf.__version__}.\n"
            "// A space follows each name.\n",
            table("kComputingOperators", "The operators that only compute.", allowed),
            table("kOtherOperators", "The rest of the registry.", names - allowed),
        ]
    )


if __name__ == "__main__":
    TARGET.write_text(text(), encoding="utf-8")
