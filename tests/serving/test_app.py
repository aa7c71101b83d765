import base64
import gzip
import http.client
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from bioner_tf.cli.main import main
from bioner_tf.serving import answers, intake, listener
from bioner_tf.text.batching import BATCH_CHARACTERS

MODEL = "/v1/models/bioner"
PREDICT = f"{MODEL}:predict"
TEXTS = ["IL-2 is made by T cells.", "", "🧬 NF-κB\0 binds CD4.\r\n"]


@pytest.fixture
def post(url):
    def post(path, body, **options):
        data = json.dumps(body) if isinstance(body, dict) else body
        return requests.post(url + path, data, timeout=60, **options)

    return post


def test_tag_gives_the_documents_of_the_command_line(post, trained_folder, tmp_path, capsys):
    source = tmp_path / "texts.jsonl"
    source.write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    assert main(["tag", f"--model={trained_folder}", str(source)]) == 0
    expected = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert expected[0]["entities"] and expected[2]["entities"]
    for entity in (entity for document in expected for entity in document["entities"]):
        entity["score"] = pytest.approx(entity["score"], abs=1e-3)  # Sums run in another order.
    assert post("/tag", {"texts": TEXTS}).json() == expected
    assert post("/tag", {"texts": TEXTS, "min_score": 1}).json()[0]["entities"] == []
    assert post("/tag", {"texts": []}).json() == []


def test_row_and_column_forms_give_the_signatures_outputs(post, export):
    outputs = post(PREDICT, {"inputs": TEXTS}).json()["outputs"]
    direct = export.call("serving_default", {"text": TEXTS})
    assert outputs.keys() == direct.keys()
    assert all(outputs[name] == direct[name].tolist() for name in ("start", "end", "count"))
    assert outputs["label"][0] == ["protein", "cell_type"]
    rows = [{name: column[row] for name, column in outputs.items()} for row in range(3)]
    packed = [{"b64": base64.b64encode(text.encode()).decode()} for text in TEXTS]
    assert post(PREDICT, {"inputs": {"text": TEXTS}}).json() == {"outputs": outputs}
    for instances in (TEXTS, packed, [{"text": text} for text in TEXTS]):
        body = {"signature_name": "", "instances": instances}
        assert post(f"{MODEL}/versions/1:predict", body).json() == {"predictions": rows}


def test_a_client_can_pass_ids_on_to_an_accelerator_signature(post):
    rows = [{"tokens": ["NF-kappaB", "binds", "CD4", "."], "lengths": 4}] * 32
    ids = post(PREDICT, {"signature_name": "ids_32", "instances": rows}).json()["predictions"]
    rows = [{name: value for name, value in row.items() if name != "owners"} for row in ids]
    found = post(PREDICT, {"signature_name": "accelerator_32", "instances": rows}).json()
    assert [tag > 0 for tag in found["predictions"][31]["tags"][:6]] == [1, 1, 1, 0, 1, 0]


def test_status_metadata_health_and_docs(url):
    def get(path):
        return requests.get(url + path, timeout=60)

    (status,) = get(MODEL).json()["model_version_status"]
    assert (status["version"], status["state"]) == ("1", "AVAILABLE")
    metadata = get(f"{MODEL}/versions/1/metadata").json()
    assert metadata["model_spec"] == {"name": "bioner", "signature_name": "", "version": "1"}
    text = metadata["metadata"]["signature_def"]["signature_def"]["serving_default"]["inputs"]
    assert text["text"]["dtype"] == "DT_STRING"
    shape = {"dim": [{"size": "-1", "name": ""}], "unknown_rank": False}
    assert text["text"]["tensor_shape"] == shape
    assert get("/health").json() == {"status": "ok"}
    assert "requestBody" in get("/openapi.json").json()["paths"]["/tag"]["post"]
    assert "swagger" in (docs := get("/docs").text) and "https://" not in docs


def test_the_docs_describe_every_field_and_show_real_answers(url, post):
    docs = requests.get(f"{url}/openapi.json", timeout=60).json()
    schemas = list(docs["components"]["schemas"].values())
    for path in ("/tag", PREDICT):
        route = docs["paths"][path]["post"]
        schemas.append(request := route["requestBody"]["content"]["application/json"]["schema"])
        example = route["responses"]["200"]["content"]["application/json"]["example"]
        assert post(path, request["examples"][0]).json() == example
    assert answers.Predictions.model_validate(example).predictions[0].label[0] == "protein"
    fields = [field for each in schemas for field in each.get("properties", {}).values()]
    assert len(fields) > 30 and all("description" in field for field in fields)


def tokens(**inputs):
    return {"signature_name": "tokens", "inputs": inputs}


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/tag", b'{"texts": [', 400, "not valid JSON"),
        ("/tag", b"", 400, "not valid JSON"),
        ("/tag", b"[" * 5000, 400, "recursion limit"),
        ("/tag", b'{"texts": ["\\ud800"]}', 400, "not valid JSON"),
        ("/tag", b'{"texts": ["\xff"]}', 400, "UTF-8 at byte 12"),
        ("/tag", b'["a"]', 400, "JSON object"),
        ("/tag", {"text": "a"}, 400, "'text' is not known"),
        ("/tag", {"texts": ["a", 1]}, 400, "texts.1: Input should be a valid string"),
        ("/tag", {"texts": [""] * 10_001}, 400, "at most 10000"),
        ("/tag", {"texts": [], "min_score": float("nan")}, 400, "min_score"),
        ("/tag", {"texts": [], "labels": ["Gene"]}, 400, "choose from cell_type, protein"),
        ("/tag", {"texts": [], "model": "pubmed"}, 400, "choose from bioner"),
        ("/tag", {"texts": ["a"], "ids": []}, 400, "0 ids for 1 texts"),
        ("/tag", {"texts": ["a"], "ids": [None]}, 400, "ids.0"),
        (PREDICT, {}, 400, "exactly one"),
        (PREDICT, {"inputs": ["a"], "instances": ["a"]}, 400, "exactly one"),
        (PREDICT, {"instances": []}, 400, "1 to 10,000"),
        (PREDICT, {"inputs": [""] * 10_001}, 400, "over 10,000 rows"),
        (PREDICT, {"inputs": "a"}, 400, "shape [any]"),
        (PREDICT, {"instances": [["a"]]}, 400, "must hold strings"),
        (PREDICT, {"instances": [{"text": "a", "id": 1}]}, 400, "only the keys text"),
        (PREDICT, {"instances": [{"b64": "/w=="}]}, 400, "UTF-8"),
        (PREDICT, {"instances": [{"b64": "é!"}]}, 400, "base64"),
        (PREDICT, {"signature_name": "x", "instances": ["a"]}, 400, "choose from"),
        (PREDICT, {"signature_name": [], "instances": ["a"]}, 400, "choose from"),
        (PREDICT, tokens(tokens=[["a"]]), 400, "with lengths"),
        (PREDICT, tokens(tokens=[["a"], []], lengths=[1, 0]), 400, "rectangular"),
        (PREDICT, tokens(tokens=[["a"]], lengths=[True]), 400, "integers"),
        (PREDICT, tokens(tokens=[["a"]], lengths=[2**31]), 400, "integers"),
        (PREDICT, tokens(tokens=[["a"]], lengths=[2]), 400, "between 0 and the width"),
        ("/v1/models/other:predict", {"instances": ["a"]}, 404, MODEL),
        (f"{MODEL}/versions/2:predict", {"instances": ["a"]}, 404, "versions/1"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_its_cause(post, path, body, status, cause):
    response = post(path, body)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_an_oversized_body_is_refused_with_or_without_a_stated_length(post):
    body = b" " * (intake.MAX_BODY_BYTES + 1)
    for response in (post("/tag", body), post("/tag", iter([body]))):
        assert response.status_code == 413 and "8,388,608 bytes" in response.json()["error"]


def test_tag_takes_ids(post):
    documents = post("/tag", {"texts": TEXTS, "ids": ["PMC1", 22, ""]}).json()
    assert [(d["id"], d["text"]) for d in documents] == list(
        zip(["PMC1", "22", ""], TEXTS, strict=True)
    )


def test_a_gzipped_body_is_unpacked_within_the_limit(post):
    headers = {"Content-Encoding": "gzip"}
    packed = gzip.compress(json.dumps({"instances": TEXTS}).encode())
    assert post(PREDICT, packed, headers=headers).json()["predictions"][0]["count"] == 2
    bomb = gzip.compress(b" " * intake.MAX_BODY_BYTES) * 500
    assert post(PREDICT, bomb, headers=headers).status_code == 413
    for broken in (packed[:-9], b"{}", packed[:12] + b"\xff" * 20):
        assert "not valid gzip" in post(PREDICT, broken, headers=headers).json()["error"]


@pytest.mark.parametrize(("path", "key"), [("/tag", "texts"), (PREDICT, "instances")])
def test_a_short_request_overtakes_long_texts(post, export, monkeypatch, path, key):
    sizes, find = [], export._find

    def slow(texts):
        sizes.append(sum(map(len, texts.numpy())))
        time.sleep(0.03)
        return find(texts[:0])

    monkeypatch.setattr(export, "_find", slow)
    with ThreadPoolExecutor(2) as pool:
        long = [pool.submit(post, path, {key: ["a b " * 1_500_000]}) for _ in range(2)]
        while len(sizes) < 2:
            time.sleep(0.005)
        assert post(path, {key: ["a"]}).ok
        read_by_then = sum(sizes)
    assert all(each.result().ok for each in long)
    assert max(sizes) <= BATCH_CHARACTERS and read_by_then < sum(sizes)


@pytest.mark.parametrize("earlier", [b"", b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"])
def test_a_header_that_never_ends_loses_its_connection(url, monkeypatch, earlier):
    monkeypatch.setattr(listener, "HEADER_SECONDS", 0.5)
    with socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), 4) as connection:
        connection.sendall(earlier)
        time.sleep(0.1)
        connection.sendall(b"POST /tag HTTP/1.1\r\nHost: loc")
        assert (b'"ok"' in connection.makefile("rb").read()) == bool(earlier)


def test_padding_too_much_is_refused_but_tag_needs_no_padding(post):
    texts = ["IL-2 is made by T cells. " * 300, *[""] * 9000]
    assert "padded to over" in post(PREDICT, {"instances": texts}).json()["error"]
    assert len(post("/tag", {"texts": texts}).json()[0]["entities"]) == 600


def test_concurrent_requests_get_their_own_answers_beside_bad_ones(post):
    def first_start(shift):
        response = post(PREDICT, {"inputs": [" " * shift + TEXTS[0], "" if shift % 4 else None]})
        return response.json()["outputs"]["start"][0][0] if response.ok else response.status_code

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(first_start, range(32))) == [n if n % 4 else 400 for n in range(32)]


@pytest.mark.parametrize(("limit", "value"), [("MAX_OPEN_REQUESTS", 1), ("MAX_OPEN_BYTES", 30)])
def test_overload_is_a_503_until_there_is_room(post, url, export, monkeypatch, limit, value):
    started, release, pad = threading.Event(), threading.Event(), export.pad

    def held(*arguments):
        started.set()
        release.wait(60)
        return pad(*arguments)

    monkeypatch.setattr(export, "pad", held)
    monkeypatch.setattr(intake, limit, value)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(post, PREDICT, {"instances": ["a"]})
        assert started.wait(60)
        refused, health = post("/tag", {"texts": ["a"]}), requests.get(f"{url}/health", timeout=60)
        release.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
    assert health.ok and first.result().ok and post("/tag", {"texts": ["a"]}).ok


def test_a_body_that_never_comes_gives_up_its_place(url, monkeypatch):
    monkeypatch.setattr(intake, "BODY_SECONDS", 0)
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=60)
    connection.request("POST", "/tag", b"{", {"Content-Length": "9"})
    assert connection.getresponse().status == 408
    connection.close()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "rebound.example"}, 400),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_pages_of_other_sites_are_kept_out(post, headers, status):
    assert post("/tag", {"texts": []}, headers=headers).status_code == status
