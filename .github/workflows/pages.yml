# Publishes the lessons on GitHub Pages. This workflow has not been run: only its build has, on Debian.
# Under Settings, Pages, set the source to "GitHub Actions" first. See docs/manual/website.md.
name: Publish the lessons

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      # In a repository of only your own notebooks, put git+ and qteach's address in place of the dot,
      - run: pip install .
      # and your own folder in place of lessons.
      - run: qteach build lessons --out site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
