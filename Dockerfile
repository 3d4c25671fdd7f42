FROM node:22-trixie-slim

WORKDIR /opt/xixo
COPY . .
# Set-up installs the programs that read files, and builds. Told of outside servers, it installs neither of those.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends postgresql-client \
  && DATABASE_URL=outside TEMPORAL_ADDRESS=outside node scripts/setup.js \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
  && rm -rf /root/.npm /var/lib/apt/lists/* \
  && chmod -R a+rX . \
  && chmod a+x dist/cli/main.js \
  && ln -s /opt/xixo/dist/cli/main.js /usr/local/bin/xixo \
  && install -d -o node -g node -m 700 /data

ENV HOST=0.0.0.0 XIXO_DATA_DIR=/data XIXO_SHOW_SECRETS=false
USER node
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["xixo"]
CMD ["serve"]
