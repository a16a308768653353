# spaCy's models are not on PyPI. conda-forge has its makers' English one.
FROM mambaorg/micromamba:2 AS parser
USER root
RUN micromamba create --quiet --yes --no-deps --prefix /opt/conda-parser --channel conda-forge spacy-model-en_core_web_sm=3.8.0
RUN cp -rL "$(find /opt/conda-parser -type d -name en_core_web_sm-3.8.0 -print -quit)" /opt/parser

# Parselmouth has no wheel for Linux on Arm. This larger image has the compiler that it needs there.
FROM python:3.11-bookworm AS packages
COPY . /opt/source
RUN python3 -m venv /opt/lmde
RUN /opt/lmde/bin/pip install --quiet --no-cache-dir --constraint /opt/source/requirements.txt /opt/source

FROM python:3.11-slim-bookworm
COPY --from=parser /opt/parser /opt/parser
COPY --from=packages /opt/lmde /opt/lmde
# New volumes take their owner from these folders.
RUN install -d -o 1000 -g 1000 /srv/data /srv/storage /srv/secrets
ENV PATH=/opt/lmde/bin:$PATH
ENV HOME=/srv/data
ENV LMDE_DATA_DIR=/srv/data
ENV LMDE_STORAGE_DIR=/srv/storage
ENV LMDE_SPACY_EN=/opt/parser
ENV NUMBA_CACHE_DIR=/srv/data/compiled
USER 1000:1000
EXPOSE 8000
CMD ["lmde", "up", "--host", "0.0.0.0"]
