"""Train the small tagger and constituency parser that mimicap bundles, with stanza's own trainers."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch
from safetensors.torch import load_file
from stanza.models import constituency_parser, tagger
from stanza.models.common.foundation_cache import FoundationCache
from stanza.models.common.pretrain import Pretrain, PretrainedWordVocab
from stanza.models.common.utils import set_random_seed
from stanza.models.common.vocab import VOCAB_PREFIX
from stanza.models.constituency import parser_training, tree_reader

from mimicap.pipeline.core.atomic import atomic
from mimicap.pipeline.text.treebank import bracket_f1, read_treebank
from mimicap.pipeline.text.trees import Tree, read_tree

VECTOR_WIDTH = 48
# Checkpoints are chosen on the last fiftieth of the training trees, so the dev file stays a fair test.
HELD_OUT = 50
CHECKS_A_PASS = 4
TAGGER_BATCH = 64
COMMON_FLAGS = "--lang en --shorthand en_captions --device cpu --seed 1"
TAGGER_FLAGS = f"""
    --hidden_dim 96 --num_layers 1 --word_emb_dim 32 --word_cutoff 3 --transformed_dim 48 --share_hid
    --char_emb_dim 24 --char_hidden_dim 64 --deep_biaff_hidden_dim 96 --dropout 0.25 --word_dropout 0.1
    --batch_size {TAGGER_BATCH} --fix_eval_interval --augment_nopunct 0 --no_second_optim --log_step 500
"""
PARSER_FLAGS = """
    --hidden_size 128 --num_lstm_layers 1 --delta_embedding_dim 32 --optim adamw --learning_rate 2e-3
    --learning_rate_patience 0 --learning_rate_cooldown 0 --train_batch_size 50 --eval_batch_size 200
    --word_dropout 0.1 --predict_dropout 0.1 --lstm_input_dropout 0.1 --tag_unknown_frequency 0.03
    --no_retag --no_multistage --no_checkpoint --no_check_valid_states
"""


def derive_vectors(word_table: Path, vectors: Path) -> None:
    """Whole words of a BERT-style model's word table, cut down to their first principal components.

    `word_table` holds the model's `vocab.txt` and `model.safetensors`.
    """
    pieces = (word_table / "vocab.txt").read_text(encoding="utf-8").split("\n")
    kept = [row for row, piece in enumerate(pieces) if piece.isascii() and piece.isalnum()]
    table = load_file(word_table / "model.safetensors")["embeddings.word_embeddings.weight"][kept].float()
    table -= table.mean(0)
    reduced = table @ torch.linalg.svd(table, full_matrices=False).Vh[:VECTOR_WIDTH].T
    matrix = torch.cat([torch.zeros(len(VOCAB_PREFIX), VECTOR_WIDTH), reduced / reduced.std() / 2])
    with atomic(vectors) as draft:
        Pretrain(vocab=PretrainedWordVocab([pieces[row] for row in kept]), emb=matrix).save(str(draft))


def train_tagger(treebank: Path, vectors: Path, model: Path, passes: int) -> None:
    train, held = _split(treebank)
    steps = max(len(train) // TAGGER_BATCH, CHECKS_A_PASS)
    with tempfile.TemporaryDirectory() as scratch:
        for name, trees in ("train", train), ("held", held):
            Path(scratch, name).write_text("".join(map(_conllu, trees)), encoding="utf-8")
        tagger.main(
            [
                *_flags(TAGGER_FLAGS, scratch, vectors),
                *("--train_file", f"{scratch}/train", "--eval_file", f"{scratch}/held"),
                *("--max_steps", str(steps * passes), "--eval_interval", str(steps // CHECKS_A_PASS)),
            ]
        )
        _publish(Path(scratch, "model.pt"), model)


def train_parser(treebank: Path, vectors: Path, model: Path, passes: int) -> None:
    train, held = (tree_reader.read_trees("\n".join(map(str, trees))) for trees in _split(treebank))
    train = parser_training.remove_singleton_trees(train)
    logging.getLogger("stanza.constituency.trainer").setLevel(logging.INFO)
    with tempfile.TemporaryDirectory() as scratch:
        flags = constituency_parser.parse_args(
            [
                *_flags(PARSER_FLAGS, scratch, vectors),
                *("--epochs", str(passes * CHECKS_A_PASS), "--epoch_size", str(len(train) // CHECKS_A_PASS)),
            ]
        )
        set_random_seed(flags["seed"])
        cache = FoundationCache()
        trainer, sequences, _, transitions = parser_training.build_trainer(flags, train, held, [], cache, None)
        parser_training.iterate_training(
            flags, trainer, train, sequences, transitions, held, [], [], cache, _BracketScorer()
        )
        _publish(Path(scratch, "model.pt"), model)


class _BracketScorer:
    """Stands where stanza would start CoreNLP's evalb, which needs a jar."""

    def process(self, results: Sequence[Any]) -> SimpleNamespace:
        pairs = [(read_tree(str(each.gold)), read_tree(str(each.predictions[0].tree))) for each in results]
        return SimpleNamespace(f1=bracket_f1(pairs) / 100, treeF1=None, HasField=lambda _: False)


def _split(treebank: Path) -> tuple[list[Tree], list[Tree]]:
    trees = list(dict.fromkeys(read_treebank(treebank)))
    held = max(len(trees) // HELD_OUT, 1)
    return trees[:-held], trees[-held:]


def _flags(own: str, scratch: str, vectors: Path) -> list[str]:
    places = ["--save_dir", scratch, "--save_name", "model.pt", "--wordvec_pretrain_file", str(vectors)]
    return [*COMMON_FLAGS.split(), *own.split(), *places]


def _conllu(tree: Tree) -> str:
    """The Penn tag fills both tag columns. The heads are placeholders that the file's reader insists on."""
    rows = (
        f"{at + 1}\t{leaf.word}\t_\t{leaf.label}\t{leaf.label}\t_\t{at}\t{'dep' if at else 'root'}\t_\t_\n"
        for at, leaf in enumerate(tree.leaves())
    )
    return "".join(rows) + "\n"


def _publish(trained: Path, model: Path) -> None:
    """Copy a checkpoint without the paths that stanza notes in it, which mean nothing on another machine."""
    checkpoint = torch.load(trained, weights_only=True)
    flags = checkpoint.get("params", checkpoint)["config"]
    flags.update({name: None for name, value in flags.items() if isinstance(value, str) and "/" in value})
    with atomic(model) as draft:
        torch.save(checkpoint, draft)
