# An image with the `oldgrowth` command. compose.yaml runs it with Postgres and a standby.
FROM debian:bookworm-slim AS python
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3 \
    && rm -rf /var/lib/apt/lists/*

FROM python AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev python3-dev python3-venv
COPY . /source
RUN python3 -m venv /opt/oldgrowth \
    && /opt/oldgrowth/bin/pip install --no-cache-dir --constraint /source/constraints.txt '/source[archive]'

FROM python
COPY --from=build /opt/oldgrowth /opt/oldgrowth
RUN useradd --system --uid 400 --create-home --home-dir /var/lib/oldgrowth oldgrowth
ENV PATH=/opt/oldgrowth/bin:$PATH OLDGROWTH_DATA=/var/lib/oldgrowth/data
USER oldgrowth
WORKDIR /var/lib/oldgrowth
VOLUME /var/lib/oldgrowth
EXPOSE 4000 4001 4002
ENTRYPOINT ["oldgrowth"]
CMD ["serve", "--host", "0.0.0.0"]
