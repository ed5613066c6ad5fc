FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --package palomino-cli

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/target/release/palomino /usr/local/bin/
RUN useradd --system --uid 10001 palomino && install -d -o palomino /data
USER palomino
WORKDIR /data
EXPOSE 7777
HEALTHCHECK --interval=5s CMD ["palomino", "control", "ready"]
# Arguments are further options of `serve`. It needs PALO_ADMIN_PASSWORD to listen on all addresses.
ENTRYPOINT ["palomino", "serve", "--host", "0.0.0.0"]
