"""Writes the tiny random checkpoints beside this file, and what `transformers` makes of each.

It needs torch, transformers and sentencepiece. The tests read only its output.
"""

import io
import json
from pathlib import Path

import sentencepiece
import tokenizers
import torch
import transformers

TEXTS = [
    "Please open the garden shed, then play some acid house!",
    "Don't  shut the CAFÉ's door at 7:30",
    "打开空调 and blast unheard-of jazz 🙂",
]
SIZES = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 24,
    "max_position_embeddings": 64,
}


def word_pieces(lowercase):
    tokenizer = tokenizers.BertWordPieceTokenizer(lowercase=lowercase)
    # It is not shown the emoji, so that one word is unknown.
    tokenizer.train_from_iterator([text.rstrip("🙂") for text in TEXTS], 100, min_frequency=1)
    return transformers.BertTokenizer(vocab=tokenizer.get_vocab(), do_lower_case=lowercase)


def byte_pairs():
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    tokenizer.train_from_iterator(TEXTS, 320, min_frequency=1, special_tokens=special)
    merges = [tuple(merge) for merge in json.loads(tokenizer.to_str())["model"]["merges"]]
    return transformers.RobertaTokenizer(vocab=tokenizer.get_vocab(), merges=merges)


def unigram():
    model = io.BytesIO()
    # It is not shown the emoji, and the rest too seldom to learn more than a few subwords.
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(text.rstrip("🙂") for text in TEXTS * 3),
        model_writer=model,
        vocab_size=70,
        hard_vocab_limit=False,
    )
    learnt = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    special = [(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>")]
    pieces = [(learnt.id_to_piece(n), learnt.get_score(n)) for n in range(3, len(learnt))]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram(special + pieces, unk_id=3))
    # A map that changes nothing, since the usual one takes 300 kB.
    tokenizer.normalizer = tokenizers.normalizers.Precompiled(b"\0\4\0\0" + bytes(1024))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(
        [tokenizers.pre_tokenizers.WhitespaceSplit(), tokenizers.pre_tokenizers.Metaspace()]
    )
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer)


def write(kind, tokenizer, model_class, **settings):
    folder = Path(__file__).parent / kind
    model = model_class(model_class.config_class(vocab_size=len(tokenizer), **SIZES, **settings))
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    model.eval().save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    expected = []
    for text in TEXTS:
        ids = tokenizer(text)["input_ids"]
        states = model.base_model(torch.tensor([ids])).last_hidden_state.flatten().tolist()
        expected.append({"text": text, "ids": ids, "states": [round(x, 5) for x in states]})
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


torch.manual_seed(1)
write("bert", word_pieces(lowercase=False), transformers.BertModel)
write("electra", word_pieces(lowercase=True), transformers.ElectraForPreTraining, embedding_size=8)
write("roberta", byte_pairs(), transformers.RobertaForMaskedLM, layer_norm_eps=1e-5)
write("distilbert", word_pieces(lowercase=True), transformers.DistilBertForMaskedLM, hidden_dim=24)
write("xlm_roberta", unigram(), transformers.XLMRobertaForMaskedLM, layer_norm_eps=1e-5)
