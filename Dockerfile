FROM node:22-alpine AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY LICENSE tsconfig.json ./
COPY scripts scripts
COPY src src
RUN node --import tsx scripts/build.ts
RUN mkdir -p image/bin image/lib/certplan \
    && cp LICENSE dist/* image/lib/certplan/ \
    && ln -s ../lib/certplan/certplan.cjs image/bin/certplan \
    && chmod -R a+rX image

FROM node:22-alpine AS runtime
LABEL org.opencontainers.image.title=certplan org.opencontainers.image.licenses=Apache-2.0
COPY --from=build /src/image/ /usr/local/

# The Argo CD sidecar: docker build --target argocd .
FROM runtime AS argocd
RUN apk add --no-cache helm kustomize
COPY deploy/argocd/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
USER 999
ENTRYPOINT ["/var/run/argocd/argocd-cmp-server"]

# The function, and the default. It needs no network and writes no file.
FROM runtime AS function
USER nobody
ENTRYPOINT ["certplan"]
