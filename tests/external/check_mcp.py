"""Drives `autofl-client mcp` in the shop with the official MCP client.  usage: check_mcp.py CLIENT"""

import asyncio
import os
import sys
from pathlib import Path
from typing import Any, Literal

from mcp import Client, StdioServerParameters
from mcp.types import TextContent

CULPRIT = "com.acme.shop.Coupons.percentFor(String)"
COUPONS = Path("src/main/java/com/acme/shop/Coupons.java")
TRACE = "java.lang.NullPointerException\n\tat com.acme.shop.Coupons.percentFor(Coupons.java:10)\n"


async def expect(client: Client, tool: str, arguments: dict[str, Any], text: str, *, error: bool = False) -> Any:
    result = await client.call_tool(tool, arguments)
    said = "".join(block.text for block in result.content if isinstance(block, TextContent))
    assert bool(result.is_error) == error, said
    assert text in said, said
    return result.structured_content


async def check(mode: Literal["auto", "legacy"]) -> None:
    server = StdioServerParameters(command=sys.argv[1], args=["mcp"], env={"AUTOFL_HOME": os.environ["AUTOFL_HOME"]})
    async with Client(server, mode=mode) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert {"locate", "get_covered_classes", "get_covered_methods", "get_code_snippet", "get_comments"} < set(tools)
        assert all(tool.input_schema["type"] == "object" for tool in tools.values())

        await expect(client, "get_comments", {"signature": "Coupons#percentFor"}, "gives no discount")
        await expect(client, "get_covered_classes", {}, "call locate first", error=True)
        await expect(client, "locate", {"failures": ["missing.xml"]}, "missing.xml", error=True)

        report = await expect(client, "locate", {"failures": ["report.xml"], "top": 2}, "paysWithUnknownCode")
        assert len(report["ranking"]) == 2
        await expect(client, "get_covered_methods", {"class_name": "Cart"}, "total(String)")
        report = await expect(client, "locate", {"trace": TRACE}, f"1. {CULPRIT}")
        assert report["failures"][0]["class"] is None

        COUPONS.write_text(COUPONS.read_text().replace("(code);", f"(code); // {mode}"))
        await expect(client, "get_code_snippet", {"signature": CULPRIT}, f"// {mode}")


asyncio.run(check("auto"))
asyncio.run(check("legacy"))
