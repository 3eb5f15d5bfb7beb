"""A register drawn by Ant Design's form and table, whose script asks a JSON endpoint. Needs npm."""

import csv
import json
import subprocess
import time
from datetime import date, timedelta
from importlib.util import find_spec
from pathlib import Path

from tests.support.server import Answer

PACKAGES = ["esbuild@0.28.2", "react@19.3.1", "react-dom@19.3.1", "antd@6.7.5"]
STATUSES = ["Active", "Expired", "Suspended", "Revoked"]
LATENCY_SECONDS = 0.15
PAGE = """<!doctype html><html lang=en><meta charset=utf-8><title>Licence register</title>
<div id=root></div><script src=/app.js></script>"""
JSX = """
import {useEffect, useState} from 'react';
import {createRoot} from 'react-dom/client';
import {Button, Card, DatePicker, Form, Input, Select, Space, Table, Tag} from 'antd';
const columns = [
  {title: 'Licence', dataIndex: 'number'}, {title: 'Aerodrome', dataIndex: 'name'},
  {title: 'City', dataIndex: 'city'}, {title: 'State', dataIndex: 'state'},
  {title: 'Issued', dataIndex: 'issued'},
  {title: 'Status', dataIndex: 'status',
   render: s => <Tag color={s ? 'volcano' : 'green'}>{STATUSES[s]}</Tag>},
  {title: 'Action', key: 'action', render: () => <a>Details</a>}];
function App() {
  const [query, setQuery] = useState({current: 1, pageSize: 10});
  const [data, setData] = useState({list: [], total: 0});
  const [loading, setLoading] = useState(false);
  useEffect(() => {
    setLoading(true);
    const headers = {'Content-Type': 'application/json'};
    fetch('/api/licence/list', {method: 'POST', headers, body: JSON.stringify(query)})
      .then(r => r.json()).then(r => { setData(r.data); setLoading(false); });
  }, [query]);
  const search = v => setQuery({...v, issued: v.issued?.map(d => d.format('YYYY-MM-DD')),
                                current: 1, pageSize: query.pageSize});
  const menu = {allowClear: true, placeholder: 'Please select', style: {width: 140}};
  return <div style={{padding: 24}}><h2>Aerodrome licence register</h2>
    <Card><Form name="search" layout="inline" onFinish={search} style={{rowGap: 16}}>
      <Form.Item label="Name" name="name"><Input placeholder="Please enter" allowClear/></Form.Item>
      <Form.Item label="State" name="state">
        <Select showSearch {...menu} options={STATES.map(value => ({value, label: value}))}/>
      </Form.Item>
      <Form.Item label="Status" name="status">
        <Select {...menu} options={STATUSES.map((label, value) => ({value, label}))}/></Form.Item>
      <Form.Item label="Issued" name="issued"><DatePicker.RangePicker/></Form.Item>
      <Form.Item><Space><Button type="primary" htmlType="submit">Search</Button>
        <Button htmlType="reset">Reset</Button></Space></Form.Item>
    </Form></Card>
    <Table rowKey="id" columns={columns} dataSource={data.list} loading={loading}
      onChange={p => setQuery({...query, current: p.current, pageSize: p.pageSize})}
      pagination={{current: query.current, pageSize: query.pageSize, total: data.total,
                   showTotal: t => `Total ${t} items`}}/></div>;
}
createRoot(document.getElementById('root')).render(<App/>);
"""


def licences():
    """Return 844 licences, with the names and places of the `vega-datasets` airports."""
    data = Path(find_spec("vega_datasets").origin).parent / "_data" / "airports.csv"
    airports = list(csv.DictReader(data.read_text().splitlines()))[::4]
    return [
        {key: airport[key] for key in ("name", "city", "state")}
        | {"id": n + 1, "number": f"AL-{1001 + n}", "status": [0, 0, 1, 0, 2, 1, 3][n % 7]}
        | {"issued": str(date(2015, 1, 1) + timedelta(n * 137 % 3650))}
        for n, airport in enumerate(airports)
    ]


def build(folder):
    """Bundle the page's script in a folder, and return the site's answer to a request."""
    rows = licences()
    states = sorted({row["state"] for row in rows})
    (folder / "app.jsx").write_text(f"const STATES = {states}, STATUSES = {STATUSES};{JSX}")
    subprocess.run(["npm", "install", "--silent", "--prefix", folder, *PACKAGES], check=True)
    bundler = [folder / "node_modules/.bin/esbuild", "app.jsx", "--bundle", "--minify"]
    script = subprocess.check_output([*bundler, "--jsx=automatic", "--log-level=error"], cwd=folder)

    def answer(asked):
        if asked.path == "/app.js":
            return Answer(script, headers={"Content-Type": "text/javascript"})
        if asked.method != "POST":
            return PAGE
        time.sleep(LATENCY_SECONDS)
        sent = json.loads(asked.body)
        found = [row for row in rows if _matches(row, sent)]
        page = found[(sent["current"] - 1) * sent["pageSize"] :][: sent["pageSize"]]
        reply = json.dumps({"success": True, "data": {"list": page, "total": len(found)}})
        return Answer(reply, headers={"Content-Type": "application/json"})

    return answer


def _matches(row, sent):
    earliest, latest = sent.get("issued") or (row["issued"],) * 2
    is_chosen = all(sent.get(key) in (None, row[key]) for key in ("state", "status"))
    has_word = (sent.get("name") or "").lower() in row["name"].lower()
    return is_chosen and has_word and earliest <= row["issued"] <= latest
