"""Every score that we report, in the order of the tables' columns."""

from mimicap.pipeline.metrics import (
    bleu,
    cider,
    cos,
    diversity,
    meteor,
    perplexity,
    rouge,
    siglip_score,
    tag_accuracy,
    ted,
    wording,
)

METRICS = {
    metric.name: metric
    for metric in (
        *(ted.TED, ted.TED_NO_S, ted.TREE_MATCH),
        *(cos.COS, *bleu.BLEU, meteor.METEOR, rouge.ROUGE_L, cider.CIDER),
        *(perplexity.FLUENCY, diversity.LSA, diversity.SELF_CIDER, tag_accuracy.TAG_ACCURACY),
        *(ted.TED_JUDGE, wording.REPEATS, wording.UNSUPPORTED, wording.COPIED, siglip_score.SIGLIP_SCORE),
    )
}
SHOWN = [name for name, metric in METRICS.items() if metric.shown]
