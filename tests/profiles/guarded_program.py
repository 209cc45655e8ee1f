"""Knows nothing of tensorgate. `save` writes five models, and `load` prints what they compute."""

import sys

import joblib
import lightning
import numpy as np
import torch
import transformers
from omegaconf import OmegaConf
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

torch.manual_seed(0)
TOKENS, INPUTS = torch.randint(16, (8, 5)), torch.rand(8, 4)


class Regression(lightning.LightningModule):
    def __init__(self, configuration):
        super().__init__()
        self.save_hyperparameters()
        self.layer = torch.nn.Linear(*configuration.sizes)

    def training_step(self, batch):
        return self.layer(batch).square().mean()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), self.hparams.configuration.rate)


def train_bert(steps, checkpoint=None):
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    model = transformers.BertForSequenceClassification(
        transformers.BertConfig(vocab_size=16, num_hidden_layers=1, **sizes)
    )
    arguments = transformers.TrainingArguments(
        "run", max_steps=steps, save_steps=2, use_cpu=True, report_to="none", learning_rate=0.1
    )
    rows = [{"input_ids": row, "labels": at % 2} for at, row in enumerate(TOKENS)]
    transformers.Trainer(model, arguments, train_dataset=rows).train(checkpoint)
    return model.eval()


def save():
    bert = train_bert(2)
    bert.config.save_pretrained("repository")
    torch.save(bert.state_dict(), "repository/pytorch_model.bin")
    trainer = lightning.Trainer(max_epochs=1, accelerator="cpu", logger=False)
    trainer.fit(
        Regression(OmegaConf.create({"sizes": [4, 2], "rate": 0.1})),
        torch.utils.data.DataLoader(INPUTS, 4),
    )
    trainer.save_checkpoint("lightning.ckpt")
    torch.save(torch.nn.Sequential(torch.nn.Linear(4, 3), torch.nn.Tanh()), "whole.pt")
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    joblib.dump(pipeline.fit(INPUTS.numpy(), np.arange(8) % 2), "pipeline.joblib")


def load():
    module = Regression.load_from_checkpoint("lightning.ckpt", weights_only=False)
    outputs = {
        "from_pretrained": transformers.AutoModelForSequenceClassification.from_pretrained(
            "repository"
        )(TOKENS).logits,
        "resumed": train_bert(4, "run/checkpoint-2")(TOKENS).logits,
        type(module.hparams.configuration).__name__: module.layer(INPUTS),
        "whole": torch.load("whole.pt", weights_only=False)(INPUTS),
        "pipeline": joblib.load("pipeline.joblib").predict_proba(INPUTS.numpy()),
    }
    for name, values in outputs.items():
        print("output", name, values.tolist())


if __name__ == "__main__":
    {"save": save, "load": load}[sys.argv[1]]()
