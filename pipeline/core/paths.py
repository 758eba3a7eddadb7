"""Where things lie under results/ and resources/. A costly output is named for what made it."""

from mimicap.pipeline.core.downloads import DOWNLOADS

STANZA = f"{DOWNLOADS}/stanza"
NLTK_TAGGER = f"{DOWNLOADS}/averaged_perceptron_tagger_eng"
GLOVE = f"{DOWNLOADS}/glove.840B.300d.zip"
HUB_MODEL = f"{DOWNLOADS}/hub/{{owner}}/{{model}}"
# Release 0.1.0 kept these hub models in places of their own. One that lies there is used as it is.
WORD_TABLE = f"{DOWNLOADS}/all-MiniLM-L6-v2"
LANGUAGE_MODEL = f"{DOWNLOADS}/language_models/{{owner}}/{{model}}"

DEMO_VIDEOS = "results/demo/input/videos"
DEMO_ANNOTATIONS = "results/demo/input/captions.csv"
DEMO_CORPUS = "results/demo/input/exemplars.txt"

CLIPS = "results/{dataset}/clips.parquet"
CAPTIONS = "results/{dataset}/captions.parquet"
COVERAGE = "results/{dataset}/coverage/{backbone}.parquet"
CORPUS = "results/{dataset}/corpus.parquet"
FILTERS = "results/{dataset}/filters.parquet"
EXEMPLARS = "results/{dataset}/exemplars.parquet"
CAPTION_PARSES = "results/{dataset}/parses/{parser}/captions.parquet"
EXEMPLAR_PARSES = "results/{dataset}/parses/{parser}/exemplars.parquet"
CAPTION_TOKENS = "results/{dataset}/tokens/{parser}/{tagger}.parquet"
VECTORS = "results/{dataset}/vectors/{vectors}.parquet"

# A store is a backbone's name, with `.local` after it for its local maps. A pack's may end in `.mean` too.
FEATURES = "results/{dataset}/features/{store}/{shard}.parquet"
STATUS = "results/{dataset}/status/{store}/{shard}.parquet"
PACK = "results/{dataset}/packs/{pack}"
PACK_INDEX = f"{PACK}/index.parquet"
DRAFTS = "results/{dataset}/drafts/{method}/{split}/{shard}.parquet"
REPLIES = "results/replies"
PREVIEWS = "results/{dataset}/previews.parquet"

NO_FEATURES = "none"  # stands for the feature set of a method that reads no pack
RUN = "{dataset}/{preset}/{features}/{method}/seed{seed}"
MODEL = f"results/{RUN}/model"
WEIGHTS = "weights.safetensors"  # in the model
RESUME = "resume.pt"  # beside the model
HISTORY = f"results/{RUN}/history.parquet"
PREDICTIONS = f"results/{RUN}/{{split}}/predictions.parquet"
PREDICTION_PARSES = f"results/{RUN}/{{split}}/parses.parquet"
PREDICTION_TOKENS = f"results/{RUN}/{{split}}/tokens.parquet"
FLUENCY = f"results/{RUN}/{{split}}/fluency.parquet"
SIMILARITY = f"results/{RUN}/{{split}}/similarity.parquet"
JUDGED_PARSES = f"results/{RUN}/{{split}}/parses/{{parser}}.parquet"
SCORES = f"results/{RUN}/{{split}}/scores.parquet"

KEPT = "results/.kept"  # hashes, receipts, and costly work under the hash of what made it
CATALOGUE = "results/catalogue.duckdb"
REPORT = "results/reports/{dataset}.html"
STUDY = "results/{dataset}/study"
