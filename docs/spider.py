"""A Scrapy spider that extracts with a wrapper.

scrapy runspider spider.py -a start=URL -a wrapper=W.json -O records.json
"""

import scrapy

import deepwell


class RecordsSpider(scrapy.Spider):
    name = "records"

    def __init__(self, start, wrapper, **options):
        super().__init__(**options)
        self.start_urls = [start]
        self.wrapper = deepwell.Wrapper.load(wrapper)

    def parse(self, response):
        yield from self.wrapper.extract(response)
        yield from response.follow_all(xpath="//a[.='Next']")
