"""Every score that we report, in the order of the tables' columns."""

from mimicap.pipeline.metrics import bleu, cider, cos, diversity, meteor, perplexity, rouge, tag_accuracy, ted

METRICS = {
    metric.name: metric
    for metric in (
        *(ted.TED, ted.TED_NO_S, ted.TREE_MATCH),
        *(cos.COS, *bleu.BLEU, meteor.METEOR, rouge.ROUGE_L, cider.CIDER),
        *(perplexity.FLUENCY, diversity.LSA, diversity.SELF_CIDER, tag_accuracy.TAG_ACCURACY),
    )
}
SHOWN = [name for name, metric in METRICS.items() if metric.shown]
