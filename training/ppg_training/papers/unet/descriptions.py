"""The rhythms in words, and their embeddings from a text encoder."""

import torch
from torch import Tensor

from ppg_app.unet.clips import CLASSES
from ppg_training.errors import DataError

_TEXTS = {
    "normal": "Sinus rhythm. The pulse is even, at 60 to 100 beats a minute.",
    "af": "Atrial fibrillation. The atria quiver, there is no P wave, and no interval between "
    "two beats foretells the next.",
    "bradycardia": "Sinus bradycardia. The pulse is even but slow, under 60 beats a minute, "
    "with long intervals.",
    "tachycardia": "Sinus tachycardia. The pulse is even but fast, over 100 beats a minute, "
    "with short intervals.",
}


@torch.no_grad()
def encoded(name: str) -> Tensor:
    """Each class's [CLS] vector, from a model's name at Hugging Face or from its folder."""
    from transformers import BertModel, BertTokenizer, logging

    logging.set_verbosity_error()  # it would list the pretraining heads that are not needed
    logging.disable_progress_bar()
    try:
        tokenizer, model = BertTokenizer.from_pretrained(name), BertModel.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise DataError(
            f"cannot load the text encoder {name}: name another with --text-encoder, "
            "such as google-bert/bert-base-cased"
        ) from error
    tokens = tokenizer([_TEXTS[each] for each in CLASSES], padding=True, return_tensors="pt")
    return Tensor.float(model(**tokens).last_hidden_state[:, 0])
