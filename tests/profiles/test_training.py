"""What real training saves passes, converts, and gives the same outputs when loaded back."""

import json
import subprocess

import joblib
import lightning
import numpy as np
import pytest
import safetensors.numpy
import safetensors.torch
import torch
import transformers
from omegaconf import OmegaConf
from sklearn.base import BaseEstimator


@pytest.fixture
def tensorgate(binary):
    def run(*arguments):
        return subprocess.run([binary, *map(str, arguments)], capture_output=True, text=True)

    return run


@pytest.fixture
def check(tensorgate):
    """Gives each file's verdict, followed by the rules of its warnings and errors."""

    def run(path):
        return {
            file["path"].removeprefix(f"{path}/"): [
                file["verdict"],
                *(each["rule"] for each in file["findings"] if each["severity"] != "note"),
            ]
            for file in json.loads(tensorgate("check", "--json", path).stdout)["files"]
        }

    return run


@pytest.fixture
def convert(tensorgate, tmp_path):
    def run(path, *options):
        copy = tmp_path / "converted.safetensors"
        copy.unlink(missing_ok=True)
        done = tensorgate("convert", "--no-sync", *options, path, copy)
        assert done.returncode == 0, done.stderr
        return copy

    return run


def test_a_trainer_checkpoint(check, convert, tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    configuration = transformers.BertConfig(vocab_size=16, num_hidden_layers=1, **sizes)
    model = transformers.BertForSequenceClassification(configuration)
    tokens = torch.randint(16, (8, 5))
    arguments = transformers.TrainingArguments(
        tmp_path / "run", max_steps=2, save_steps=2, use_cpu=True, report_to="none"
    )
    rows = [{"input_ids": row, "labels": at % 2} for at, row in enumerate(tokens)]
    trainer = transformers.Trainer(model, arguments, train_dataset=rows)
    trainer.train()
    folder = tmp_path / "run/checkpoint-2"

    verdicts = check(folder)
    pickles = {"training_args.bin", "optimizer.pt", "scheduler.pt", "rng_state.pth"}
    assert {*pickles, "model.safetensors"} <= verdicts.keys()
    assert verdicts == {name: ["ok"] for name in verdicts}

    fresh = transformers.BertForSequenceClassification(configuration).eval()
    expected = model.eval()(tokens).logits
    assert not torch.equal(fresh(tokens).logits, expected)
    fresh.load_state_dict(safetensors.torch.load_file(convert(folder / "model.safetensors")))
    assert torch.equal(fresh(tokens).logits, expected)

    moments = safetensors.torch.load_file(convert(folder / "optimizer.pt"))
    state = trainer.optimizer.state_dict()["state"]
    saved = {f"state.{at}.{key}": value for at in state for key, value in state[at].items()}
    torch.testing.assert_close(moments, saved, rtol=0, atol=0)
    for name in pickles:
        convert(folder / name)


class Regression(lightning.LightningModule):
    def __init__(self, configuration):
        super().__init__()
        self.save_hyperparameters()
        self.layer = torch.nn.Linear(*configuration.sizes)

    def training_step(self, batch):
        return self.layer(batch).square().mean()

    def configure_optimizers(self):
        optimizer = torch.optim.Adam(self.parameters(), self.hparams.configuration.optimizer.rate)
        return [optimizer], [torch.optim.lr_scheduler.MultiStepLR(optimizer, [1])]


def test_a_lightning_checkpoint_with_omegaconf(check, convert, tmp_path):
    torch.manual_seed(0)
    configuration = OmegaConf.create(
        {"sizes": [4, 2], "rate": 0.1, "optimizer": {"rate": "${rate}"}}
    )
    model, inputs = Regression(configuration), torch.rand(8, 4)
    trainer = lightning.Trainer(
        default_root_dir=tmp_path, max_epochs=2, accelerator="cpu", logger=False
    )
    trainer.fit(model, torch.utils.data.DataLoader(inputs, 4))
    (path,) = tmp_path.glob("checkpoints/*.ckpt")
    assert b"omegaconf.dictconfig" in path.read_bytes()

    assert list(check(path).values()) == [["ok"]]
    fresh = Regression(configuration)
    assert not torch.equal(fresh.layer(inputs), model.layer(inputs))
    fresh.load_state_dict(safetensors.torch.load_file(convert(path, "--key", "state_dict")))
    assert torch.equal(fresh.layer(inputs), model.layer(inputs))


def test_every_sample_passes_without_a_warning(check, sample_folder):
    verdicts = check(sample_folder)
    assert {name.partition("/")[0] for name in verdicts} == {
        path.name for path in sample_folder.iterdir()
    }
    assert {name: found for name, found in verdicts.items() if found != ["ok"]} == {}


def test_every_sample_converts(tensorgate, sample_folder, tmp_path):
    results = {
        path.name: tensorgate("convert", "--no-sync", path, tmp_path / f"{path.name}.safetensors")
        for path in sample_folder.iterdir()
    }
    assert {name: done.stderr for name, done in results.items() if done.returncode} == {}


def fitted_arrays(estimator, prefix=""):
    """The numeric arrays of an estimator and of its trees, under the names that they should get."""
    for name, value in vars(estimator).items():
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            yield prefix + name, value
        elif name == "tree_" and hasattr(value, "threshold"):
            yield f"{prefix}tree_.values", value.value
            yield f"{prefix}tree_.nodes.threshold", value.threshold
            yield f"{prefix}tree_.nodes.left_child", value.children_left
        elif isinstance(value, list):
            for at, item in enumerate(value):
                if isinstance(item, BaseEstimator):
                    yield from fitted_arrays(item, f"{prefix}{name}.{at}.")


@pytest.mark.parametrize("suffix", ["joblib", "pkl", "skops"])
@pytest.mark.parametrize("name", ["logistic", "svc", "tree", "forest", "kmeans", "mixture", "lda"])
def test_scikit_learn_arrays_are_those_that_joblib_loads(convert, sample_folder, name, suffix):
    expected = dict(fitted_arrays(joblib.load(sample_folder / f"{name}.joblib")))
    converted = safetensors.numpy.load_file(convert(sample_folder / f"{name}.{suffix}"))
    assert expected
    for key, array in expected.items():
        np.testing.assert_array_equal(converted[key], array, key, strict=True)
