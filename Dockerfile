FROM python:3.11.13-slim-bookworm AS build
RUN python -m venv /opt/lavr
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY schemas schemas
COPY monitor monitor
RUN /opt/lavr/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11.13-slim-bookworm
RUN useradd --uid 10001 --user-group --no-create-home lavr && install -d -o lavr -g lavr /data
COPY --from=build /opt/lavr /opt/lavr
ENV PATH=/opt/lavr/bin:$PATH PYTHONUNBUFFERED=1
USER 10001:10001
# The embedded store is /data/lavr-data. Mount a volume on /data to keep it.
WORKDIR /data
EXPOSE 8686
ENTRYPOINT ["lavr"]
CMD ["--help"]
