# shellcheck shell=bash
# `start_local_model` serves SmolLM2-1.7B-Instruct with Ollama on a free loopback port until the
# calling script ends, and exports REPAIR_MODEL and OLLAMA_HOST for it.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/repair-local-model
weights=https://huggingface.co/HuggingFaceTB/SmolLM2-1.7B-Instruct/resolve/main
server='' scratch=''

start_local_model() {
    mkdir -p "$cache/1.7B"
    export OLLAMA_MODELS=$cache/1.7B OLLAMA_NO_CLOUD=1 PATH=$PATH:$cache/ollama/bin
    trap stop_local_model EXIT
    trap 'exit 130' INT
    trap 'exit 143' TERM HUP
    scratch=$(mktemp -d "$cache/run.XXXXXX")

    announce_downloads
    if ! command -v ollama >/dev/null; then
        micromamba create -q -y -p "$cache/ollama" -c conda-forge 'ollama=0.24.0=cpu*' >&2 </dev/null ||
            give_up "Ollama could not be installed. Install it from https://ollama.com/download."
    fi
    serve
    ollama show smollm2 >/dev/null 2>&1 </dev/null || import_weights
    export REPAIR_MODEL=ollama/smollm2
    echo "SmolLM2-1.7B is served on $OLLAMA_HOST for this run. On a CPU, a reply can take a minute." >&2
}

stop_local_model() {
    if [[ -n $server ]]; then
        kill "$server" 2>/dev/null || true
        wait "$server" 2>/dev/null || true
    fi
    rm -rf "$scratch"
}

give_up() {
    printf '%s\nOr name a model that you have: REPAIR_MODEL=provider/model examples/run\n' "$1" >&2
    exit 1
}

announce_downloads() {
    local downloads=()
    if ! command -v ollama >/dev/null; then
        command -v micromamba >/dev/null ||
            give_up "A local model needs Ollama. Install it from https://ollama.com/download, or install micromamba, with which this script fetches it."
        downloads+=("Ollama 0.24.0 for the CPU, from conda-forge")
    fi
    if [[ ! -d $OLLAMA_MODELS/manifests/registry.ollama.ai/library/smollm2 ]]; then
        command -v curl >/dev/null || give_up "Install curl, which fetches the model."
        downloads+=("SmolLM2-1.7B-Instruct from Hugging Face: 3.4 GB, and about 8 GB of disk while it is converted")
    fi
    if ((${#downloads[@]})); then
        echo "REPAIR_MODEL is not set, so a local model is used. This downloads, once, into $cache:" >&2
        printf '  %s\n' "${downloads[@]}" >&2
        if [[ -t 0 && -t 2 ]]; then
            echo "Starting in 5 seconds. Press Ctrl-C to cancel." >&2
            sleep 5
        fi
    fi
}

# Port 0 has the system choose, and Ollama logs what it got. Job control gives the server a process
# group of its own, so that Ctrl-C reaches only the example, which may want to finish its calls.
serve() {
    local log=$scratch/server.log
    : >"$log"
    set -m
    OLLAMA_HOST=127.0.0.1:0 ollama serve >"$log" 2>&1 </dev/null &
    server=$!
    set +m
    for _ in {1..300}; do
        OLLAMA_HOST=$(sed -n 's/.*Listening on \(127\.0\.0\.1:[0-9]*\).*/\1/p' "$log")
        export OLLAMA_HOST
        if [[ -n $OLLAMA_HOST ]] && ollama list >/dev/null 2>&1 </dev/null; then return; fi
        kill -0 "$server" 2>/dev/null || break
        sleep 0.2
    done
    tail -n 3 "$log" >&2
    give_up "Ollama did not start. Install its latest version from https://ollama.com/download."
}

import_weights() {
    local file folder=$scratch/model
    mkdir "$folder"
    for file in config.json tokenizer.json tokenizer_config.json special_tokens_map.json model.safetensors; do
        echo "Downloading $file" >&2
        curl -fL --retry 3 --progress-bar -o "$folder/$file" "$weights/$file" ||
            give_up "$weights/$file could not be downloaded. Check the connection and the free disk space."
    done
    cat >"$folder/Modelfile" <<'MODELFILE'
FROM .
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_ctx 8192
MODELFILE
    echo "Converting the model to 4 bits, which takes a few minutes" >&2
    if ! ollama create smollm2 --quantize q4_K_M -f "$folder/Modelfile" >"$scratch/create.log" 2>&1 </dev/null; then
        tail -n 1 "$scratch/create.log" >&2
        give_up "Ollama could not convert the model. It needs about 8 GB of free disk in $cache."
    fi
    rm -rf "$folder"
}
