import shutil

import pytest
import torch
from PIL import Image
from transformers.integrations.sdpa_attention import sdpa_attention_forward

from mimicap.pipeline.core.errors import MimicapError
from mimicap.pipeline.drafting import loading
from mimicap.pipeline.drafting.drafter import Drafter
from mimicap.pipeline.drafting.frames import Clip, read_frames
from mimicap.pipeline.drafting.local import LocalModel
from mimicap.pipeline.drafting.questions import Question
from mimicap.pipeline.drafting.settings import DraftSettings
from mimicap.pipeline.video.scan import VideoFile

QUESTIONS = [
    Question("Who?", max_tokens=6),
    Question("What is it doing?", "A", max_tokens=8),
    Question("Why?", "", "", 3),
]


@pytest.fixture
def model(tiny_model, monkeypatch):
    """In float32, where a batch gives the same tokens as its rows alone."""
    monkeypatch.setattr(loading, "has_bfloat16", lambda device: False)
    return LocalModel(tiny_model, "cpu")


def generated(model, frames, question):
    """The text and its probability, by the library's own `generate` on the whole prompt."""
    content = [*({"type": "image"} for _ in frames), {"type": "text", "text": question.prompt}]
    chat = model.processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
    images = [Image.fromarray(frame) for frame in frames] or None
    inputs = model.processor(text=[chat + question.opening], images=images, return_tensors="pt").to(model.device)
    output = model.model.generate(
        **inputs, max_new_tokens=question.max_tokens, do_sample=False, return_dict_in_generate=True, output_logits=True
    )
    new = output.sequences[0, inputs["input_ids"].shape[1] :]
    probability = torch.cat(output.logits).softmax(-1).amax(-1).prod().item()
    return (question.opening + model.tokenizer.decode(new, skip_special_tokens=True)).strip(), probability


def test_a_batch_on_one_cache_answers_as_generate_does_alone(model, frames):
    texts = set()
    for shown in frames, [], frames[:1]:
        answers = [only for (only,) in model.answer(shown, QUESTIONS)]
        for question, answer in zip(QUESTIONS, answers, strict=True):
            text, probability = generated(model, shown, question)
            assert answer.text == text
            assert torch.tensor(answer.probabilities).prod() == pytest.approx(probability, abs=2e-4)
            texts.add(text)
    assert len(texts) >= 7


@pytest.mark.cuda
def test_a_card_answers_as_generate_does(tiny_model, frames, monkeypatch):
    monkeypatch.setattr(loading, "has_bfloat16", lambda device: False)
    model = LocalModel(tiny_model, "cuda")
    texts = [only.text for (only,) in model.answer(frames, QUESTIONS)]
    assert texts == [generated(model, frames, question)[0] for question in QUESTIONS]


def test_samples_vary_and_do_not_depend_on_the_batch(model, frames):
    sampled = Question("Who?", max_tokens=6, samples=5)
    (alone,) = model.answer(frames, [sampled])
    *_, together = model.answer(frames, [Question("What else?", samples=30, max_tokens=2), sampled])
    assert [answer.text for answer in alone] == [answer.text for answer in together]
    assert alone[0].text == generated(model, frames, sampled)[0]
    assert len({answer.text for answer in alone}) > 2


def test_an_answer_ends_before_a_stop_character(model, frames):
    question = Question("Who?", max_tokens=24)
    text = generated(model, frames, question)[0]
    stop = [character for character in text if character.isascii() and character.isprintable()][2]
    ((answer,),) = model.answer(frames, [question._replace(stop=stop)])
    assert answer.text == text.partition(stop)[0].strip()


def test_frames_are_encoded_once_for_all_exemplars_and_special_tokens_stay_out(tiny_model, frames):
    drafter = Drafter(DraftSettings(model=str(tiny_model), checker=None))
    calls = []
    drafter._model.model.register_forward_pre_hook(lambda _, __, inputs: calls.append(inputs), with_kwargs=True)
    assert len(drafter.prompted(frames, ["A <image> of a cat", "Dogs bark", "Dogs bark"])) == 3
    assert sum("pixel_values" in inputs for inputs in calls) == 1
    assert not any((inputs["input_ids"] == drafter._model.tokenizer.image_token_id).any() for inputs in calls[1:3])


def test_kept_replies_need_no_model(tiny_model, frames, tmp_path):
    settings = DraftSettings(model="someone/tiny", checker=None, samples=2)
    first = Drafter(settings, folders={"someone/tiny": tiny_model}, replies=tmp_path).draft(frames)
    without = Drafter(settings, folders={"someone/tiny": tmp_path}, replies=tmp_path)
    assert without.draft(frames) == first
    with pytest.raises(MimicapError, match=r"cannot be loaded .* set `model` to a folder"):
        without.draft(frames[::-1])


def test_a_folder_that_was_trained_again_is_asked_again(tiny_model, frames, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    settings = DraftSettings(model=str(folder))
    Drafter(settings, replies=tmp_path).prompted(frames, ["Dogs bark"])
    (folder / "model.safetensors").write_bytes(b"other weights")
    with pytest.raises(MimicapError, match="cannot be loaded"):
        Drafter(settings, replies=tmp_path).prompted(frames, ["Dogs bark"])


@pytest.mark.parametrize(
    ("queries", "keys", "groups", "causal"), [(512, 512, 1, False), (512, 512, 1, True), (1, 40, 2, True)]
)
def test_the_faster_attention_is_the_same_attention(queries, keys, groups, causal):
    module = torch.nn.Module()
    module.is_causal, module.num_key_value_groups = causal, groups
    query, (key, value) = torch.randn(2, 4, queries, 8), torch.randn(2, 2, 4 // groups, keys, 8)
    ours, _ = loading.cpu_attention(module, query, key, value, None, scaling=0.3)
    torch.testing.assert_close(ours, sdpa_attention_forward(module, query, key, value, None, scaling=0.3)[0])


@pytest.mark.slow
def test_the_default_models_name_what_people_saw(default_models, real_data):
    """The words are those of each clip's references."""
    expected = {"J---aiyznGQ_0_6": {"cat", "keyboard"}, "6q1dX6thX3E_286_295": {"man", "phone"}}
    clips = [Clip(VideoFile.at(real_data / "msvd" / "videos" / f"{name}.avi")) for name in expected]
    settings = DraftSettings()
    drafter = Drafter(settings, folders=default_models)
    for seen in read_frames(clips, settings.frames, settings.size):
        draft = drafter.draft(seen.frames)
        assert expected[seen.clip.video.video_id] <= set(draft.caption.split())
        assert draft.facts
